"""What only a GPU can show. Without one, these skip."""

import pytest
import torch

from depthlift.runtime.torch_weights import read_tensors
from depthlift.training import replay
from depthlift.training.loop import WEIGHTS, Run
from depthlift.training.recipe import read_recipe
from depthlift.training.workers import Worker

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

RECIPE = """
replay = true
precision = "float32"
network = {{ {network} }}
optimiser = {{ rate = 1e-4, muon_rate = 1e-3, warmup = 0.5 }}
budget = {{ steps = 8, checkpoint_every = 4 }}

[data]
input = "{input}"
crop = 64
batch = 2
scenes = {{ size = 64, pool = 2 }}
"""
NETWORKS = {
    "chooser": ('kind = "chooser", follows_slopes = true', "any"),
    "lift": ('kind = "lift", widths = [16, 32, 32, 32], symmetric = true', "sensor"),
    "c2pd": ('kind = "c2pd", extractor = "lite"', "bicubic"),
    "momnet": ('kind = "momnet", scale = 8, width = 32, iterations = 1', "bicubic"),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_a_recorded_run_that_is_resumed_learns_what_a_plain_one_does(name, tmp_path, monkeypatch):
    network, input = NETWORKS[name]
    (tmp_path / "recipe.toml").write_text(RECIPE.format(network=network, input=input))
    recipe, worker = read_recipe(tmp_path / "recipe.toml"), Worker(torch.device("cuda"))

    def weights_after(steps, folder):
        run = Run(recipe, tmp_path, tmp_path / folder, worker)
        next(report for report in run.steps() if report.steps == steps)
        tensors, _ = read_tensors(tmp_path / folder / WEIGHTS)
        return torch.cat([tensor.flatten() for tensor in tensors.values()])

    halfway, recorded = weights_after(4, "recorded"), weights_after(8, "recorded")
    monkeypatch.setattr(replay, "REHEARSALS", 8)
    plain = weights_after(8, "plain")
    # A GPU adds in no fixed order, so no two runs are quite the same.
    assert (recorded - plain).norm() < 0.2 * (halfway - plain).norm()
