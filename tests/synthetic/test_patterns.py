"""The patterns of depth that training reads from a scene."""

import pytest
import torch

from depthlift.nets.operators import resize_nearest
from depthlift.synthetic import patterns
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.scenes import generate_scenes

PATTERNS = patterns.FULL_SIZE_SHARES | patterns.COARSE_SHARES


@pytest.fixture(scope="module")
def sight():
    scenes = generate_scenes(Randomness("patterns", 4), 128)
    return patterns.Sight(scenes.photo, scenes.depth, scenes.depth)


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.__name__)
def test_each_pattern_reads_the_scene_and_repeats_with_its_seed(sight, pattern):
    side = 128 if pattern in patterns.FULL_SIZE_SHARES else 32
    depth, again = (pattern(Randomness(1, 4), sight, side) for _ in range(2))
    truth = resize_nearest(sight.depth, (side, side))
    assert torch.equal(depth, again) and depth.shape == truth.shape and depth.min() >= 0
    assert (depth / truth - 1)[depth > 0].abs().median() < 0.05
