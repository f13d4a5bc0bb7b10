"""What the three models for real sensors promise, whatever the pattern of the depth."""

import cv2
import numpy as np
import pytest

import depthlift
from depthlift.core.resample import resize_nearest, resize_smoothly
from depthlift.evaluation.classical import FILLS

PLAIN = {"align": "off", "fill": "all"}


@pytest.fixture(scope="module", params=["lift", "lift-fast", "lift-large"])
def model(request):
    return depthlift.load(request.param)


def scattered(scene, count):
    chosen = np.zeros(scene.truth.size, bool)
    chosen[np.random.default_rng(0).choice(chosen.size, count, replace=False)] = True
    return scene.truth * chosen.reshape(scene.truth.shape)


def error(depth, truth):
    return np.abs(depth / truth - 1)


@pytest.mark.parametrize("ratio", [1, 4])
def test_no_sky_disturbs_what_is_near(model, scene, ratio):
    sky = np.arange(288)[:, None] < 60 + 40 * (np.arange(384) // 48 % 2)
    photo = np.where(sky[..., None], np.uint8([150, 190, 255]), scene.photo)
    size = 384 // ratio, 288 // ratio
    without, *with_sky = (
        model(photo, resize_nearest(np.where(sky, far, scene.truth), size), **PLAIN).depth
        for far in (0, 300, 65504)
    )
    skyline = cv2.morphologyEx(sky.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((5, 5))) > 0
    for depth in with_sky:
        near = depth < 99
        assert np.array_equal(near[~skyline], ~sky[~skyline])
        np.testing.assert_allclose(depth[near], without[near], rtol=1e-5)


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("start", [200, 201, 202, 203])
def test_a_measured_pole_stays(model, scene, width, start):
    photo, depth = scene.photo.copy(), scene.truth.clip(2.5)
    photo[:, start : start + width], depth[:, start : start + width] = 40, 1
    assert np.mean(error(model(photo, depth).depth[depth == 1], 1) < 0.03) > 0.97


@pytest.mark.parametrize("count", [100, 500, 4000])
def test_exact_points_come_back_and_beat_the_fills(model, scene, count):
    points = scattered(scene, count)
    found = model(scene.photo, points, **PLAIN).depth
    assert np.mean(error(found, scene.truth)[points > 0] < 0.01) > 0.97
    best = min(error(fill(scene.photo, points), scene.truth).mean() for fill in FILLS.values())
    assert error(found, scene.truth).mean() < best


def test_far_from_any_reading_it_has_little_confidence(model, scene):
    depth = scene.truth * (np.arange(384) < 100)
    assert model(scene.photo, depth, **PLAIN).confidence[:, 250:].mean() < 0.25


def test_eight_zones_a_side(model, scene):
    photo, truth = scene.photo[:, :288], scene.truth[:, :288]
    zones = resize_smoothly(truth, (8, 8))
    blocks = resize_nearest(zones, (288, 288))
    assert error(model(photo, zones).depth, truth).mean() < error(blocks, truth).mean()
