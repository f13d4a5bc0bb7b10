import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import depthlift
from depthlift.core.resample import resize_bicubic, resize_mask, resize_smoothly, size_of
from depthlift.runtime import tiling
from tests.helpers import rmse, save


@pytest.mark.parametrize("ratio", [2, 3, 4.8, 7.5, 12, 16, 24])
def test_beats_interpolation_at_any_ratio(lift, scene, ratio):
    depth = scene.coarse(ratio)
    result = lift(scene.photo, depth, align="off")
    assert result.depth.dtype == result.confidence.dtype == np.float32
    assert result.valid.all() and not result.filled.any()
    assert rmse(result.depth, scene.truth) < rmse(resize_bicubic(depth, (384, 288)), scene.truth)


@settings(max_examples=40)
@given(st.integers(1, 20), st.integers(1, 20), st.floats(1, 32), st.floats(0, 0.9), st.integers(0))
def test_any_size_stays_within_the_inputs_range(lift, height, width, ratio, holes, seed):
    random = np.random.default_rng(seed)
    shape = round(height * ratio), round(width * ratio)
    depth = random.uniform(1, 3, (height, width)) * (random.random((height, width)) > holes)
    depth[0, 0] = 2
    result = lift(random.integers(0, 256, (*shape, 3), np.uint8), depth, fill="all")
    assert result.depth.shape == result.confidence.shape == shape
    assert 0.999 <= result.depth.min() <= result.depth.max() <= 3.001
    assert 0 <= result.confidence.min() <= result.confidence.max() <= 1


@pytest.mark.parametrize("factor", [1e-3, 1e3])
def test_scaling_the_input_scales_the_output(lift, scene, factor):
    plain, scaled = (lift(scene.photo, scene.coarse() * f).depth for f in (1, factor))
    np.testing.assert_allclose(scaled / factor, plain, rtol=2e-4)


def with_holes(scene):
    valid = np.ones((36, 48), bool)
    valid[30:32, 40:42] = valid[4:16, 30:44] = False
    return scene.coarse(), valid


@pytest.mark.parametrize("model", ["lift", "bicubic"])
def test_what_a_hole_holds_makes_no_difference(scene, model):
    lift, (depth, valid) = depthlift.load(model), with_holes(scene)
    first, *others = (lift(scene.photo, np.where(valid, depth, x), valid) for x in (0, np.nan, 1e9))
    assert all(np.array_equal(first.depth, other.depth) for other in others)


@pytest.mark.parametrize("model", ["lift", "bicubic"])
def test_holes_do_not_bleed_into_a_wall(scene, model):
    _, valid = with_holes(scene)
    result = depthlift.upsample(scene.photo, valid * 2.0, model=model, align="off")
    np.testing.assert_allclose(result.depth[result.valid], 2, rtol=1e-5)


@pytest.mark.parametrize(("fill", "cells"), [("none", 0), ("small", 4), ("all", 4 + 12 * 14)])
def test_fill(lift, scene, fill, cells):
    depth, valid = with_holes(scene)
    result = lift(scene.photo, depth * valid, fill=fill)
    assert result.filled.sum() == 64 * cells
    assert np.array_equal(result.valid & ~result.filled, resize_mask(valid, (384, 288)))
    assert np.array_equal(result.depth > 0, result.valid)
    assert not result.confidence[~result.valid].any()


@pytest.mark.parametrize("model", ["lift", "bicubic"])
def test_confidence_is_lower_where_the_result_is_wrong(scene, model):
    result = depthlift.upsample(scene.photo, scene.coarse(), model=model)
    right = np.abs(result.depth / scene.truth - 1) < 0.01
    assert result.confidence[right].mean() > result.confidence[~right].mean() + 0.3


def test_overshoot_never_makes_a_hole(scene):
    depth = np.where(scene.coarse() < np.median(scene.truth) / 1.2, 0.3, 50)
    assert depthlift.upsample(scene.photo, depth, model="bicubic").depth.min() > 0


def test_another_size(lift, scene):
    assert size_of(lift(scene.photo, scene.coarse(), size=(200, 150)).depth) == (200, 150)


def test_a_fixed_scale_is_converted_when_near_and_refused_when_far(scene):
    lift = depthlift.load("lift-bicubic")
    assert lift(scene.photo, scene.coarse(6)).depth.shape == scene.truth.shape
    with pytest.raises(depthlift.DepthliftError, match="use the model lift"):
        lift(scene.photo, scene.coarse(1))


@pytest.mark.parametrize(
    ("shape", "options", "cause"),
    [
        ((27, 48), {}, "aspect ratios differ"),
        ((48, 36), {}, "turn-left"),
        ((36, 48), {"size": (200, 200)}, "stretch"),
        ((36, 48), {"size": 200}, "width, height"),
        ((36, 48), {"fill": "some"}, "none, small, all"),
        ((36, 48), {"depth_unit": "feet"}, "unknown depth unit"),
        ((36, 48), {"valid": np.ones((3, 4))}, "valid mask"),
    ],
)
def test_refusals(lift, scene, shape, options, cause):
    with pytest.raises(depthlift.DepthliftError, match=cause):
        lift(scene.photo, np.ones(shape), **options)


def test_inputs_are_never_changed(lift, scene, tmp_path):
    depth, valid = with_holes(scene)
    path = save(tmp_path / "depth.npy", depth)
    lift(scene.photo, depth, valid)
    with pytest.raises(depthlift.DepthliftError, match="never overwritten"):
        lift(scene.photo, path).save(path)
    assert np.array_equal(depth, scene.coarse()) and np.array_equal(depth, np.load(path))


@pytest.mark.parametrize("pattern", ["scattered", "scan lines"])
def test_sparse_points_at_the_photos_size(lift, scene, pattern):
    points = np.random.default_rng(0).random(scene.truth.shape) < 0.04
    if pattern == "scan lines":
        points = (np.arange(288) % 6 == 0)[:, None] & (np.arange(384) % 2 == 0)
    result = lift(scene.photo, scene.truth * points)
    assert result.valid.mean() > 0.98
    assert np.mean(np.abs(result.depth / scene.truth - 1) < 0.02) > 0.88


@pytest.mark.parametrize("size", [(90, 240), (91, 243)])
def test_tiles_leave_no_seams(lift, scene, monkeypatch, size):
    photo, truth = (
        np.vstack([plane, plane[::-1], plane, plane[::-1]])[:960, :360] for plane in scene
    )
    depth = resize_smoothly(truth, size)
    whole = lift(photo, depth, align="off")
    monkeypatch.setattr(tiling, "WHOLE_PIXELS", 0)
    monkeypatch.setattr(tiling, "BAND_PIXELS", 100_000)
    tiled = lift(photo, depth, align="off")
    assert not np.array_equal(tiled.depth, whole.depth)
    # Over a few rows, since a band's own grid may move a level edge by one.
    rows = np.convolve(np.abs(tiled.depth / whole.depth - 1).mean(1), np.ones(5) / 5)
    assert rows.max() < (3e-3 if size[1] == 240 else 0.01)
    assert rmse(tiled.depth, truth) < 1.02 * rmse(whole.depth, truth)


def test_a_band_with_no_reading_is_filled_from_elsewhere(lift, monkeypatch):
    monkeypatch.setattr(tiling, "WHOLE_PIXELS", 0)
    monkeypatch.setattr(tiling, "BAND_PIXELS", 10_000)
    depth = np.zeros((160, 8))
    depth[:4] = 2
    np.testing.assert_allclose(lift(np.zeros((1280, 64)), depth, fill="all").depth, 2, rtol=1e-5)
