import numpy as np
import pytest

from depthlift import read_frame
from depthlift.evaluation.reliability import flicker
from depthlift.pipeline.steadier import Steadier


def noisy(depth, seed):
    return (depth * np.random.default_rng(seed).normal(1, 0.004, depth.shape)).astype(np.float32)


def frame(depth, level=100):
    return read_frame(np.full((*depth.shape, 3), level, np.uint8), depth)


def test_a_still_scene_flickers_less_than_its_input(lift, scene):
    readings = [noisy(scene.coarse(), seed) for seed in range(10)]
    streams = lift.stream(), lift.stream(steady=False)
    steady, plain = ([stream(scene.photo, r).depth for r in readings] for stream in streams)
    # The average takes a few frames to settle.
    assert flicker(steady[4:]) < min(flicker(readings), 0.7 * flicker(plain[4:]))
    assert np.array_equal(plain[-1], lift(scene.photo, readings[-1]).depth)


@pytest.mark.parametrize("speed", [0.0003, 0.001, 0.003, 0.02])
def test_a_wall_that_comes_closer_is_not_held_back(speed):
    steady = Steadier()
    for step in range(20):
        depth = noisy(np.full((40, 40), 2 * (1 - speed) ** step), step)
        assert abs(np.mean(steady(frame(depth)).depth / depth) - 1) < 0.0012


def test_what_moves_and_what_is_a_hole_leave_no_trace():
    steady, first, second = Steadier(), *np.full((2, 40, 40), 2, np.float32)
    first[5:10, 5:10], second[5:10, 8:13] = 1, 1
    first[20, 20] = second[30, 30] = 0
    for depth in first, second, second[:20]:
        assert np.array_equal(steady(frame(depth)).depth, depth)


def test_the_photos_noise_is_averaged_and_its_changes_are_not():
    steady, wall = Steadier(), np.ones((8, 8), np.float32)
    levels = [steady(frame(wall, level)).photo[0, 0, 0] for level in (100, 105, 140)]
    assert levels == [100, 102, 140]


@pytest.mark.parametrize("side", [1, 2, 5])
@pytest.mark.parametrize("speed", [0.001, 0.01, 0.025])
def test_a_small_thing_that_comes_closer_is_not_held_back(side, speed):
    steady, depth = Steadier(), np.full((40, 40), 3, np.float32)
    for step in range(12):
        depth[20 : 20 + side, 20 : 20 + side] = (1 - speed) ** step
        assert np.abs(steady(frame(depth)).depth / depth - 1).max() < 0.0013
