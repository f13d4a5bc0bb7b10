import cmath
import math

import cv2
import numpy as np
import pytest

import depthlift
from depthlift.core.correction import Correction
from depthlift.evaluation.protocol import drifted
from depthlift.synthetic.arrays import scene_arrays
from tests.helpers import Scene, rmse

WIDTH = 384


def drift(x, y, degrees=0, zoom=0):
    return Correction(complex(x, y) / WIDTH, cmath.rect(1 + zoom, math.radians(degrees)) - 1)


def test_aligned_input_is_left_alone(lift, scene):
    auto, off = (lift(scene.photo, scene.coarse(), align=choice) for choice in ("auto", "off"))
    assert (auto.alignment.status, auto.alignment.offset_px) == ("aligned", 0)
    assert np.array_equal(auto.depth, off.depth)


@pytest.mark.parametrize("frame", ["photo", "depth"])
@pytest.mark.parametrize("planted", [(13, -10, 0, 0), (-22, 15, 2.5, -0.12), (4, 20, -2, 0.1)])
def test_a_planted_drift_is_found_and_undone(lift, scene, planted, frame):
    photo = drifted(scene.photo, drift(*planted))
    result = lift(photo, scene.coarse(), frame=frame)
    found = result.alignment
    assert found.status == "corrected"
    assert found.shift_px == pytest.approx(planted[:2], abs=1)
    # In the depth frame the fit rests on edges that the network drew without the photo.
    slack = 1.5 if frame == "depth" else 1
    assert found.turn_degrees == pytest.approx(planted[2], abs=0.3 * slack)
    assert found.zoom == pytest.approx(planted[3], abs=0.006 * slack)
    truth = scene.truth if frame == "depth" else drifted(scene.truth, drift(*planted))
    uncorrected = lift(photo, scene.coarse(), align="off").depth
    errors = [
        rmse(depth[result.valid], truth[result.valid]) for depth in (result.depth, uncorrected)
    ]
    assert errors[0] < 0.8 * errors[1]


def test_parallax_is_found(lift):
    views = []
    for baseline in (0, 24):
        photo, depth = np.full((288, WIDTH, 3), 90, np.uint8), np.full((288, WIDTH), 8, np.float32)
        for index, distance in enumerate([4, 4, 4, 2, 2, 2, 1, 1, 1]):
            top, left = 20 + index % 3 * 85 + index * 3, 25 + (index + index // 3) % 3 * 110
            left += baseline // distance
            window = slice(top, top + 40 + index * 2), slice(left, left + 65 - index * 3)
            photo[window], depth[window] = (200, 20 * index, 150), distance
        views.append((photo, depth))
    (own_photo, truth), (photo, moved) = views
    result = lift(photo, Scene(photo, truth).coarse(4))
    assert result.alignment.calibration.correction.parallax * WIDTH == pytest.approx(24, abs=2)
    wrong, wrong_without_parallax = (
        np.mean(np.abs(found.depth / true - 1)[found.valid & (true < 8)] > 0.1)
        for found, true in (
            (result, moved),
            (lift(own_photo, Scene(photo, truth).coarse(4)), truth),
        )
    )
    assert wrong < wrong_without_parallax + 0.04
    assert not result.valid[55:85, 256:264].any(), "a near box's shadow"


def test_what_the_depth_camera_never_saw_is_not_valid(lift, scene):
    result = lift(drifted(scene.photo, drift(27, 0)), scene.coarse())
    assert not result.valid[:, :22].any()
    assert not result.depth[:, :22].any()
    assert result.valid[:, 32:].all()


@pytest.mark.parametrize("case", ["another scene", "a dark photo"])
def test_a_useless_photo_is_not_used(lift, scene, case):
    noise = np.random.default_rng(0).integers(0, 4, scene.photo.shape, np.uint8)
    photo = scene_arrays(11, (384, 288))[0] if case == "another scene" else noise
    result, blank = (
        lift(p, scene.coarse(), frame="depth") for p in (photo, np.full_like(photo, 128))
    )
    assert result.alignment.status == "unguided"
    assert "not used" in str(result.alignment)
    assert np.array_equal(result.depth, blank.depth)


def test_a_blank_wall_stays_flat(lift, scene):
    result = lift(scene.photo, np.full((36, 48), 2.5, np.float32))
    assert result.alignment.status == "unverified"
    np.testing.assert_allclose(result.depth, 2.5, rtol=1e-5)


def test_a_stream_is_steadier_than_single_frames_and_follows_a_knock(scene):
    model, random = depthlift.load("bicubic"), np.random.default_rng(0)
    stream, photo = model.stream(), drifted(scene.photo, drift(9, -7, 1, 0.03))
    pooled, single = [], []
    for _ in range(12):
        depth = scene.coarse() * random.normal(1, 0.01, (36, 48))
        pooled.append(stream(photo, depth, align="auto").alignment.shift_px)
        single.append(model(photo, depth, align="auto").alignment.shift_px)
    assert np.std(pooled[4:], 0).sum() < 0.5 * np.std(single[4:], 0).sum()

    dark = stream(np.zeros_like(photo), depth, align="auto").alignment
    assert (dark.status, dark.shift_px) == ("unguided", pooled[-1])
    knocked = stream(drifted(scene.photo, drift(-12, 3)), depth, align="auto").alignment
    assert knocked.shift_px == pytest.approx((-12, 3), abs=1)


@pytest.mark.parametrize("grow", [cv2.erode, cv2.dilate])
def test_a_fattened_or_eaten_skyline_is_no_misalignment(grow):
    """With every edge facing one way, it looks like a shift."""
    rows, columns = np.indices((288, WIDTH))
    heap = rows > 150 + 25 * np.sin(columns / 23) + 15 * np.sin(columns / 9.7)
    photo, depth = np.where(heap, 60, 200).astype(np.uint8), np.where(heap, 1, 2).astype(np.float32)
    reading = Scene(photo, grow(depth, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))))
    result = depthlift.upsample(photo, reading.coarse(2), model="bicubic", align="auto")
    assert result.alignment.status == "aligned"


def test_a_settled_stream_still_notices_a_wrong_photo_at_once(scene):
    stream = depthlift.load("bicubic").stream()
    photos = [scene.photo] * 6 + [scene.photo * 0, drifted(scene.photo, drift(20, 10))]
    statuses = [stream(photo, scene.coarse(), align="auto").alignment.status for photo in photos]
    assert statuses == ["aligned"] * 6 + ["unguided", "corrected"]
