"""The manual's examples run as written, and its links lead somewhere."""

import json
import re
import shlex
import shutil
import subprocess
import tomllib

import msgspec
import pytest

from depthlift.runtime.cards import find_weights
from depthlift.training.recipe import Recipe
from tests.helpers import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    """Those that need none of the reader's own files."""
    lines = "".join(blocks(page, "sh")).splitlines()
    own = "depthlift (upsample examples/|mesh scan-sharp)"
    return [line for line in lines if re.match(own, line)]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=lambda *_: ["node_modules"])
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "code", [code for page in PAGES for code in blocks(page, "python")], ids=len
)
def test_python_examples(code, clone):
    names = {}
    exec(code, names)
    assert names["result"].depth.shape == (480, 480)
    assert all((clone / name).exists() for name in re.findall(r'save\("(.*?)"', code))


@pytest.mark.parametrize("page", [*filter(commands, PAGES)], ids=lambda page: page.name)
def test_commands(page, cli, clone):
    for line in commands(page):
        _, *words = shlex.split(line, comments=True)
        cli(*words)
        assert (clone / words[words.index("-o") + 1]).exists()


@pytest.mark.skipif(not (ROOT / "examples/node_modules").is_dir(), reason="see docs/onnx.md")
def test_the_node_example_puts_the_step_on_the_photos_edge():
    line = "node", ROOT / "examples" / "run_onnx.mjs", find_weights("lift-fast")
    depths = json.loads(subprocess.check_output(line))
    assert depths[:3] + depths[-3:] == pytest.approx([1, 1, 1, 2, 2, 2], abs=0.1)


def test_the_fine_tuning_recipe():
    (text,) = blocks(ROOT / "docs" / "training.md", "toml")
    assert msgspec.convert(tomllib.loads(text), Recipe).start_from == "lift"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
