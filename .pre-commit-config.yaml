# These use the checkout's own environment, so that they agree with .ci/run.
repos:
  - repo: local
    hooks:
      - { id: ruff, name: ruff, entry: .venv/bin/ruff check --fix, language: system, types: [python] }
      - { id: format, name: format, entry: .venv/bin/ruff format, language: system, types: [python] }
      - { id: mypy, name: mypy, entry: .venv/bin/mypy, language: system, files: ^src/, pass_filenames: false }
      - { id: layers, name: layers, entry: .venv/bin/lint-imports, language: system, files: ^src/, pass_filenames: false }
