import os
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from msgspec.structs import replace
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import depthlift
from depthlift.core.architectures import ChooserSettings
from depthlift.nets.build import build_network
from depthlift.runtime.header import Header
from depthlift.runtime.torch_weights import load_network, read_tensors, save_network
from depthlift.synthetic.randomness import Randomness
from depthlift.training.losses import training_loss
from depthlift.training.recipe import Data, Folder, read_recipe
from depthlift.training.sources import VALIDATION_SEED, open_sources
from depthlift.training.start import starting_point
from depthlift.training.studio import Studio
from tests.helpers import ROOT, rmse, save

TINY = """
[network]
kind = "lift"
widths = [16, 16]
encoder_blocks = [0, 1]
decoder_blocks = [0]

[data]
ratios = [2, 4]
crop = 32
batch = 2
scenes = { pool = 2, crops_per_scene = 64 }

[optimiser]
muon_rate = 0.01

[budget]
checkpoint_every = 10
"""


@pytest.fixture
def recipe(tmp_path):
    def write(text):
        (tmp_path / "recipe.toml").write_text(text)
        return tmp_path / "recipe.toml"

    return write


def weights(folder):
    return torch.cat([t.flatten() for t in read_tensors(folder / "model.safetensors")[0].values()])


def test_a_killed_run_resumes_exactly(cli, recipe, tmp_path):
    path, killed = recipe(TINY + "steps = 80"), tmp_path / "killed"
    command = [sys.executable, "-m", "depthlift", "train", path, "-o", killed]
    # Rounding depends on the thread count, which a Dask cluster leaves changed in the environment.
    threads = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(torch.get_num_threads()))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | threads) as run:
        while run.poll() is None and not (killed / "logs").exists():
            time.sleep(0.01)
        run.kill()
    resumed = cli("train", path, "-o", killed)
    assert "step 10:" not in resumed and "step 80:" in resumed
    cli("train", path, "-o", tmp_path / "whole")
    assert torch.equal(weights(killed), weights(tmp_path / "whole"))

    log = EventAccumulator(str(tmp_path / "whole" / "logs")).Reload()
    assert [event.step for event in log.Scalars("generated scenes")] == list(range(10, 81, 10))


def test_two_processes_train_one_model(cli, recipe, tmp_path):
    path = recipe(TINY + "steps = 10\nminutes = 10")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    command = [*torchrun, "--local-addr=127.0.0.1", "-m", "depthlift", "train", path]
    options = ["--device", "cpu", "-o"]
    printed = subprocess.check_output([*command, *options, tmp_path / "two"], text=True)
    assert printed.count("step 10:") == 1
    cli("train", path, *options, tmp_path / "one")
    # The first process sees what a lone one does, so a difference is the second one's gradients.
    assert (weights(tmp_path / "two") - weights(tmp_path / "one")).abs().max() > 1e-3


def test_a_budget_in_minutes_ends_the_run(cli, recipe, tmp_path):
    cli("train", recipe(TINY + "minutes = 1e-9"), "-o", tmp_path / "run")
    assert load_network(tmp_path / "run" / "model.safetensors")[1].steps == 1


def test_a_run_takes_a_new_budget_but_no_other_recipe(cli, refusal, recipe, tmp_path):
    cli("train", recipe(TINY + "steps = 1"), "-o", tmp_path / "run")
    assert "step 2:" in cli("train", recipe(TINY + "steps = 2"), "-o", tmp_path / "run")
    other = recipe("seed = 1" + TINY + "steps = 3")
    assert "another recipe" in refusal("train", other, "-o", tmp_path / "run")
    (tmp_path / "run" / "checkpoint.safetensors").unlink()
    assert "no run to resume" in refusal("train", other, "-o", tmp_path / "run")


@pytest.mark.parametrize("real_coarse", [False, True])
def test_fine_tuning_on_a_users_folder(cli, lift, recipe, scene, tmp_path, real_coarse):
    save(tmp_path / "mine" / "rgb" / "a.png", scene.photo)
    save(tmp_path / "mine" / "depth" / "a.tiff", np.where(scene.photo[..., 0] % 9, scene.truth, 0))
    depth = scene.coarse(4.8)
    if real_coarse:
        depth = np.roll(depth, 1, 1)
        save(tmp_path / "mine" / "coarse" / "a.npy", depth)
    text = """
    start_from = "lift"
    data = { ratios = [4.8], crop = 64, batch = 4, train = [{ path = "mine" }] }
    loss = { rmse = 1 }
    optimiser = { rate = 0.0001 }
    budget = { steps = 30 }
    """
    cli("train", recipe(text), "--data", tmp_path, "-o", tmp_path / "run")
    tuned = depthlift.load(tmp_path / "run" / "model.safetensors")
    before, after = (
        rmse(m(scene.photo, depth, align="off").depth, scene.truth) for m in (lift, tuned)
    )
    assert after != before and after < (before if real_coarse else 1.3 * before)
    assert tuned.card.training_data == "generated scenes, rendered worlds, mine"


def test_a_new_network_takes_the_layers_it_shares_with_its_parent(cli, refusal, recipe, tmp_path):
    cli("train", recipe(TINY + "steps = 2"), "-o", tmp_path / "parent")
    path = tmp_path / "parent" / "model.safetensors"
    frozen = TINY.replace("muon_rate = 0.01", "rate = 1e-9")
    child = f"start_from = '{path}'\nseed = 1\n{frozen}steps = 1"
    cli("train", recipe(child.replace("[0, 1]", "[1, 0]")), "-o", tmp_path / "child")
    (parent, _), (pruned, header) = map(load_network, (path, tmp_path / "child" / path.name))
    torch.testing.assert_close(pruned.unet.down.state_dict(), parent.unet.down.state_dict())
    assert (header.network.encoder_blocks, header.steps) == ((1, 0), 3)
    assert "widths" in refusal(
        "train", recipe(child.replace("16]", "32]")), "-o", tmp_path / "wide"
    )


def test_a_network_that_gains_options_starts_with_its_parents_results(tmp_path):
    settings, path = ChooserSettings(), tmp_path / "parent.safetensors"
    parent = build_network(settings)
    save_network(parent, Header(network=settings, min_ratio=1, max_ratio=4), path)
    recipe = replace(read_recipe(ROOT / "recipes" / "lift.toml"), start_from=str(path))
    child, header = starting_point(recipe, [SimpleNamespace(name="", real_ratios=())])
    depth = 1 + torch.rand(1, 1, 64, 64)
    inputs = torch.rand(1, 3, 64, 64), depth, torch.ones_like(depth), torch.ones(1, 1, 1, 1)
    assert header.network.follows_slopes and header.network.sees_proportions
    torch.testing.assert_close(child(*inputs).drafts, parent(*inputs).drafts)


def test_a_c2pd_recipe_that_sets_no_widths_takes_its_parents():
    narrow = read_recipe(ROOT / "recipes" / "ablations" / "c2pd-lite.toml")
    recipe = replace(narrow, start_from="c2pd-lite")
    _, header = starting_point(recipe, [SimpleNamespace(name="", real_ratios=())])
    assert header.network.widths == (48, 64, 80, 96) != narrow.network.widths


def test_validation_takes_a_sets_held_out_frames(tmp_path):
    for split, level in (("train", 10), ("test", 200)):
        folder = tmp_path / "plants" / f"plants_{split}" / "2020"
        save(folder / "2020_RGB.jpg", np.full((32, 32, 3), level, np.uint8))
        save(folder / "2020_HR_gt.png", np.full((32, 32), 1000, np.uint16))
        save(folder / "2020_LR_fill_depth.png", np.full((16, 16), 1000, np.uint16))
    data, studio = Data(crop=32, train=(Folder("."),)), Studio(torch.device("cpu"))
    for seed, level in ((0, 10), (VALIDATION_SEED, 200)):
        (source,) = open_sources(data, data.train, tmp_path, seed, studio)
        assert source.draw(Randomness(0, 1), 0).photo[0, 0, 0] == level


def test_one_freak_batch_does_not_end_a_run(cli, monkeypatch, recipe, tmp_path):
    factors = iter([1, float("nan"), 1])
    monkeypatch.setattr(
        "depthlift.training.loop.training_loss",
        lambda *given: next(factors) * training_loss(*given),
    )
    cli("train", recipe(TINY + "steps = 3"), "-o", tmp_path / "run")
    assert weights(tmp_path / "run").isfinite().all()
