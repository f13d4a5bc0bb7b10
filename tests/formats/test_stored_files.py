"""Files as released versions wrote them. They are never regenerated: they must go on opening."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import depthlift

V1 = Path(__file__).with_name("v1")


@pytest.mark.parametrize("weights", ["model.safetensors", "model.onnx"])
def test_weights_and_calibration_give_what_they_gave(weights):
    photo = (np.indices((48, 64)).sum(0) // 9 % 2 * 200).astype(np.uint8)
    depth = 1.0 + (np.indices((12, 16)).sum(0) // 5 % 2)
    options = {"calibration": V1 / "calibration.json", "align": "off", "fill": "all"}
    result = depthlift.upsample(photo, depth, model=V1 / weights, **options)
    assert result.depth[20, 20:44:4] == pytest.approx(
        [1.6453, 1.1034, 0.9933, 0.9934, 0.9934, 1.131], abs=1e-3
    )


def test_a_checkpoint_resumes_under_its_recipe(cli, tmp_path):
    shutil.copy(V1 / "checkpoint.safetensors", tmp_path)
    assert "step" not in cli("train", V1 / "recipe.toml", "-o", tmp_path).split()
    (tmp_path / "longer.toml").write_text(f"extends = '{V1 / 'recipe.toml'}'\nbudget.steps = 6")
    assert "step 6:" in cli("train", tmp_path / "longer.toml", "-o", tmp_path)
