import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthlift.core import geometry
from depthlift.core.camera import Camera
from depthlift.core.correction import Correction, from_pixels, to_pixels
from depthlift.core.resample import pixel_grid

LENS = Camera(640, 480, 510, 505, 322, 236, (0.2, -0.3, 0.002, -0.001, 0.05, 0.1, -0.02, 0.01))
small = st.complex_numbers(max_magnitude=0.3)
corrections = st.builds(Correction, small, small, small)


def test_projection_is_opencvs():
    points = np.random.default_rng(0).uniform((-0.6, -0.45, 1), (0.6, 0.45, 1), (50, 3))
    matrix = np.array([[510.0, 0, 322], [0, 505, 236], [0, 0, 1]])
    theirs, _ = cv2.projectPoints(
        points, np.zeros(3), np.zeros(3), matrix, np.array(LENS.distortion)
    )
    ours = LENS.project(points[:, 0] + 1j * points[:, 1])
    np.testing.assert_allclose(ours, theirs[:, 0] @ [1, 1j], atol=1e-6)


def test_rays_invert_projection():
    pixels = np.array([0, 639 + 479j, 100 + 300j])
    np.testing.assert_allclose(LENS.project(LENS.rays(pixels)), pixels, atol=0.05)


def test_distortion_does_not_fold_far_rays_into_the_image():
    assert LENS.project(np.linspace(0.7, 5, 200) + 0j).real.min() > 640


def test_a_resized_camera_keeps_its_view():
    ray = np.array([0.3 - 0.2j])
    places = [from_pixels(c.project(ray), c.size) for c in (LENS, LENS.resized((160, 120)))]
    assert places[0] == pytest.approx(places[1])


@given(corrections, corrections, small, st.floats(0, 2))
def test_corrections_compose(first, second, point, nearness):
    one_by_one = second.apply(first.apply(point, nearness), nearness)
    assert first.then(second).apply(point, nearness) == pytest.approx(one_by_one)


def test_the_origin_is_the_images_centre():
    assert to_pixels(0j, (4, 2)) == 1.5 + 0.5j


@pytest.mark.parametrize("along_ray", [False, True])
def test_warping_there_and_back(along_ray):
    other = Camera(320, 200, 300, 300, 20, 250)
    pose = np.eye(4)
    pose[:3] = np.c_[cv2.Rodrigues(np.array([-0.3, -0.4, 0.1]))[0], (0.2, 0, 0.1)]
    depth = np.random.default_rng(0).uniform(2, 3, (200, 320)).astype(np.float32)
    pixels, seen = geometry.warp(other, LENS, pose, depth, along_ray=along_ray)
    inside = (abs(pixels.real - 320) < 319) & (abs(pixels.imag - 240) < 239)
    back, found = geometry.warp(LENS, other, np.linalg.inv(pose), seen, pixels, along_ray)
    assert inside.mean() > 0.5
    np.testing.assert_allclose(back[inside], pixel_grid(other.size)[inside], atol=0.05)
    np.testing.assert_allclose(found[inside], depth[inside], rtol=1e-3)
