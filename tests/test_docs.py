"""The manual's examples run as written."""

import re
import shutil
import tomllib

import msgspec
import numpy as np

from depthlift.io.maps import read_map
from depthlift.training.recipe import Recipe
from tests.helpers import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_python_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for code in blocks("README.md", "python") + blocks("docs/frames.md", "python"):
        exec(code, {})
    assert read_map(tmp_path / "out.png").shape == np.load("out.npy").shape == (480, 480)


def test_the_fine_tuning_recipe():
    (text,) = blocks("docs/training.md", "toml")
    assert msgspec.convert(tomllib.loads(text), Recipe).start_from == "lift"
