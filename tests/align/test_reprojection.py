import cv2
import numpy as np
import pytest

import depthlift
from depthlift.align.splat import splat
from depthlift.core.camera import Calibration, Camera
from depthlift.core.resample import pixel_grid
from depthlift.io.calibrations.files import write_calibration

PINHOLE = Camera(160, 120, 100, 100, 79.5, 59.5)
SIDE_BY_SIDE = Calibration(photo=PINHOLE, depth=PINHOLE, translation=(0.2, 0, 0))


@pytest.fixture
def register(tmp_path):
    def run(calibration, depth, photo=None, **options):
        write_calibration(tmp_path / "rig.json", calibration)
        if photo is None:
            photo = np.zeros(calibration.photo.size[::-1], np.uint8)
        options = {
            "model": "bicubic",
            "fill": "none",
            "calibration": tmp_path / "rig.json",
        } | options
        return depthlift.upsample(photo, depth, **options)

    return run


def box_before_wall(left=60):
    depth = np.full((120, 160), 4, np.float32)
    depth[40:80, left : left + 40] = 1
    return depth


@pytest.mark.parametrize(("per_metre", "dtype"), [(1, np.float32), (1000, np.uint16)])
def test_near_things_hide_far_ones_and_cast_shadows(register, per_metre, dtype):
    result = register(SIDE_BY_SIDE, (box_before_wall() * per_metre).astype(dtype))
    row = result.depth[60] / per_metre
    expected = np.repeat([0, 4, 0, 1, 4], [5, 60, 15, 40, 40])
    np.testing.assert_allclose(row, expected, rtol=1e-5)
    assert np.array_equal(result.valid[60], expected > 0)


@pytest.mark.parametrize("kind", ["depth", "range"])
def test_a_slanted_plane_lands_right_through_two_lenses(register, kind):
    rotation, translation = cv2.Rodrigues(np.array([0.08, -0.03, 0.02]))[0], (-0.05, 0.01, 0.02)
    calibration = Calibration(
        photo=Camera(240, 135, 150, 150, 121, 66, (0.1, -0.05, 0.001, 0.002)),
        depth=Camera(160, 144, 100, 100, 82, 75, (-0.2, 0.05, 0.002, -0.001)),
        rotation=rotation.tolist(),
        translation=translation,
    )

    def render(camera, normal, distance):
        rays = camera.rays(pixel_grid(camera.size))
        depth = distance / (normal[0] * rays.real + normal[1] * rays.imag + normal[2])
        return (depth * np.hypot(1, abs(rays)) if kind == "range" else depth).astype(np.float32)

    normal = np.array([0.3, -0.2, 1])
    result = register(calibration, render(calibration.depth, normal, 2), kind=kind)
    truth = render(calibration.photo, rotation @ normal, 2 + rotation @ normal @ translation)
    assert result.valid.mean() > 0.95
    assert np.percentile(np.abs(result.depth / truth - 1)[result.valid], 98) < 0.002


def test_the_depth_frame_keeps_the_depth_cameras_view(register):
    wide = Camera(320, 180, 200, 200, 159.5, 89.5)
    photo = np.full((180, 320), 60, np.uint8)
    photo[50:130, 160:240] = 200
    calibration = Calibration(photo=wide, depth=PINHOLE, translation=(0.2, 0, 0))
    result = register(calibration, box_before_wall(), photo, frame="depth", model="lift")
    assert (result.frame, result.alignment.status) == ("depth", "aligned")
    truth = box_before_wall().repeat(2, 0).repeat(2, 1)
    assert np.mean(np.abs(result.depth / truth - 1) > 0.05) < 0.01


@pytest.mark.parametrize(
    ("options", "cause"), [({}, "depth_unit"), ({"kind": "disparity"}, "not disparity")]
)
def test_a_calibration_needs_metres(register, options, cause):
    with pytest.raises(depthlift.DepthliftError, match=cause):
        register(SIDE_BY_SIDE, box_before_wall().astype(np.uint8), **options)


@pytest.mark.parametrize("stretch", [0.5, 1.3, 1.9])
def test_a_stretched_surface_has_no_cracks(stretch):
    depth, size = np.ones((40, 40), np.float32), (int(38 * stretch),) * 2
    _, valid, seen = splat(pixel_grid((40, 40)) * stretch, depth, depth > 0, size)
    assert valid.all() and seen.all()
