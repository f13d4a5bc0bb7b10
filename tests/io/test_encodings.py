import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthlift import read_frame
from depthlift.core.errors import InputError
from depthlift.core.resample import resize_nearest
from tests.helpers import millimetres, save


@pytest.fixture(scope="module")
def room(scene):
    """From 1 to 9 m, in mm."""
    depth = resize_nearest(scene.truth, (160, 120))
    return millimetres(1 + 8 * (depth - depth.min()) / np.ptp(depth))


def test_arcore_uses_all_sixteen_bits(scene, room, tmp_path):
    far = room * 3 + 1
    assert np.array_equal(read_frame(scene.photo, save(tmp_path / "a.bin", far)).depth, far)


def test_androids_confidence_is_told_from_depth(scene, room, tmp_path):
    near = room // 2
    bits = np.random.default_rng(0).choice([0, 2, 5, 7], near.shape).astype(np.uint16)
    assert np.array_equal(
        read_frame(scene.photo, save(tmp_path / "a.bin", near | bits << 13)).depth, near
    )


@pytest.mark.parametrize(
    ("encoding", "encode"),
    [("sun-rgbd", lambda mm: mm << 3 | mm >> 13), ("swapped", np.ndarray.byteswap)],
)
def test_turned_bits_are_turned_back(scene, room, encoding, encode):
    for options in ({}, {"depth_encoding": encoding}):
        assert np.array_equal(read_frame(scene.photo, encode(room), **options).depth, room)
    stated = read_frame(scene.photo, encode(room), depth_encoding="plain")
    assert np.array_equal(stated.depth, encode(room))


def test_multiples_of_eight_within_a_room_are_ambiguous(scene, room):
    with pytest.raises(InputError, match="depth_encoding"):
        read_frame(scene.photo, room // 8 * 8)


@pytest.mark.parametrize("dtype", [np.int16, np.uint16])
def test_a_matchers_minus_sixteen_is_a_hole(scene, room, dtype):
    sixteenths = (1e6 // room).astype(np.int16)
    sixteenths[:, :20] = -16
    frame = read_frame(scene.photo, sixteenths.view(dtype))
    assert frame.unit.kind == "disparity" and np.array_equal(frame.depth, sixteenths.clip(0))


def test_a_renderers_background_is_no_surface(scene, room):
    metres = np.where(room < 4000, room / 1000, 1e10).astype(np.float32)
    assert np.array_equal(read_frame(scene.photo, metres).valid, room < 4000)


@given(st.floats(0.1, 7), st.floats(0, 0.03), st.floats(0, 0.99), st.integers(0, 99))
def test_ordinary_depth_is_never_taken_for_an_encoding(scene, room, gain, noise, holes, seed):
    random = np.random.default_rng(seed)
    depth = (room * gain * random.normal(1, noise, room.shape)).clip(1, 65000).astype(np.uint16)
    depth *= random.random(room.shape) >= holes
    assert np.array_equal(read_frame(scene.photo, depth).depth, depth)
