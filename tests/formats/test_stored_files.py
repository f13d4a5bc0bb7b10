"""Files as released versions wrote them. They are never regenerated: they must go on opening."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import depthlift
from depthlift.runtime.cards import find_weights
from depthlift.runtime.torch_weights import load_network

V1 = Path(__file__).with_name("v1")
PHOTO = (np.indices((48, 64)).sum(0) // 9 % 2 * 200).astype(np.uint8)
DIAGONALS = np.indices((12, 16)).sum(0)


@pytest.mark.parametrize("weights", ["model.safetensors", "model.onnx"])
def test_weights_give_what_they_gave(weights):
    result = depthlift.upsample(PHOTO, 1.0 + DIAGONALS // 5 % 2, model=V1 / weights, align="off")
    assert result.depth[20, 20:44:4] == pytest.approx([1.6693, 1.1324, 1, 1, 1, 1.4445], abs=1e-3)


def test_a_calibration_puts_a_slope_where_it_put_it():
    options = {"model": "bicubic", "calibration": V1 / "calibration.json", "fill": "all"}
    result = depthlift.upsample(PHOTO, 1 + DIAGONALS / 20, **options)
    assert result.depth[20, 20:40:4] == pytest.approx(
        [1.4673, 1.5133, 1.5596, 1.6061, 1.6516], abs=3e-3
    )


def test_a_checkpoint_resumes_under_its_recipe(cli, tmp_path):
    shutil.copy(V1 / "checkpoint.safetensors", tmp_path)
    assert "step" not in cli("train", V1 / "recipe.toml", "-o", tmp_path).split()
    (tmp_path / "longer.toml").write_text(f"extends = '{V1 / 'recipe.toml'}'\nbudget.steps = 6")
    assert "step 6:" in cli("train", tmp_path / "longer.toml", "-o", tmp_path)


def test_a_fine_tuning_run_resumes_after_its_parent_is_replaced(cli, tmp_path):
    parent, recipe = shutil.copy(V1 / "model.onnx", tmp_path), tmp_path / "tune.toml"
    text = f"extends = '{V1 / 'recipe.toml'}'\nstart_from = '{parent}'\nbudget.steps = "
    for steps in 2, 3:
        recipe.write_text(f"{text}{steps}")
        assert f"step {steps}:" in cli("train", recipe, "-o", tmp_path / "run")
        shutil.copy(find_weights("lift"), parent)
    _, header = load_network(tmp_path / "run" / "model.safetensors")
    _, original = load_network(V1 / "model.onnx")
    assert (header.network, header.steps) == (original.network, original.steps + 3)
