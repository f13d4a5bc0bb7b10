from pathlib import Path

import pytest
import torch

from depthlift.synthetic.randomness import Randomness
from depthlift.training.batches import draw_batch
from depthlift.training.crops import cut_crops, turned
from depthlift.training.recipe import Data, SceneSettings
from depthlift.training.scene_source import SceneSource
from depthlift.training.studio import Image, Studio

CPU = torch.device("cpu")
RAMP = torch.arange(1.0, 1025).view(1, 32, 32)


class OneImage:
    share, real_ratios = 1, ()

    def draw(self, rng, step):
        return Image((RAMP % 251).byte().expand(3, -1, -1), RAMP, RAMP > 0)


def test_crops_take_all_eight_turns_with_their_planes_together():
    rng = Randomness(0, 64)
    crops = turned(rng, cut_crops(rng, [OneImage().draw(rng, 0)] * 64, 32, plain=True))
    assert len(crops.truth.flatten(1).unique(dim=0)) == 8
    assert torch.equal(crops.photo[:, :1], (crops.truth % 251).byte())


def test_crops_with_an_edge_are_preferred():
    truth = torch.where(torch.arange(96) < 48, 1.0, 2.0).expand(1, 32, -1)
    images = [Image(truth.byte().expand(3, -1, -1), truth, truth > 0)] * 400
    plain, busy = (cut_crops(Randomness(0, 400), images, 32, plain) for plain in (True, False))
    with_edge = [(crops.truth.std((1, 2, 3)) > 0).sum() for crops in (plain, busy)]
    assert with_edge[1] > 1.3 * with_edge[0]


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_only_the_drifted_share_of_photos_moves(share):
    data = Data(input="bicubic", crop=32, drift=8, drifted=share, scenes=SceneSettings())
    batch = draw_batch(Randomness(0, 200), [OneImage()], data, 0)
    moved = (batch.photo[:, :1] != (batch.truth % 251) / 255).flatten(1).any(1)
    assert moved.float().mean().item() == pytest.approx(share, abs=0.08)


def test_spare_cores_generate_the_scenes_that_one_core_would():
    data = Data(crop=64, batch=2, scenes=SceneSettings(size=64, pool=4, crops_per_scene=1))
    helped = Studio(CPU)
    with Studio(torch.device("cuda")).spare_cores as helped.spare_cores:
        sources = [SceneSource(data.scenes, data, Path(), 0, s) for s in (Studio(CPU), helped)]
        for step in 3, 4, 9:
            own, lent = (source.draw(Randomness(step, 2), step) for source in sources)
            assert torch.allclose(own.truth, lent.truth)


def test_softness_blurs_the_depth_of_some_scenes_and_leaves_their_photos():
    def scenes(softness):
        settings = SceneSettings(size=64, pool=16, softness=softness)
        source = SceneSource(settings, Data(crop=64, scenes=settings), Path(), 0, Studio(CPU))
        return [source.draw(Randomness(seed, 1), 0) for seed in range(24)]

    ratios = []
    for sharp, soft in zip(scenes(0), scenes(3), strict=True):
        assert torch.equal(soft.photo, sharp.photo)
        ratios.append((soft.truth.diff().abs().max() / sharp.truth.diff().abs().max()).item())
    assert min(ratios) < 0.5
    assert max(ratios) == pytest.approx(1)
