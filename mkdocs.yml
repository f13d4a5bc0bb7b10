site_name: depthlift
exclude_docs: "*.py"
validation:
  anchors: warn
  omitted_files: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            filters: ["!^_", "^__call__$"]
nav:
  - index.md
  - Guides:
      - guides/iphone-scan.md
      - guides/robot-recording.md
      - guides/lidar-points.md
      - guides/portrait.md
      - guides/comparing.md
  - Using it:
      - sensors.md
      - frames.md
      - formats.md
      - captures.md
      - scans.md
      - live.md
      - viewing.md
      - alignment.md
      - api.md
      - onnx.md
  - The models:
      - models.md
      - accuracy.md
      - c2pd.md
      - momnet.md
      - training.md
      - evaluation.md
      - speed.md
  - architecture.md
