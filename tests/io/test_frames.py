import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from depthlift import read_frame
from depthlift.core.camera import Calibration, Camera
from depthlift.core.errors import InputError
from depthlift.core.options import ReadOptions
from depthlift.io import frames
from tests.helpers import save

RANDOM = np.random.default_rng(0)
PHOTO = RANDOM.integers(0, 256, (24, 32, 3), np.uint8)
DEPTH = RANDOM.integers(1, 256, (6, 8), np.uint16)
DEPTH_FILES = [
    (".png", np.uint8),
    (".png", np.uint16),
    (".pgm", np.uint16),
    (".tiff", np.uint16),
    (".tiff", np.float32),
    (".pfm", np.float32),
    (".npy", ">f8"),
    (".npy", np.float16),
    (".npz", np.float32),
    (".exr", np.float16),
    (".hdf5", np.float32),
    (".dpt", np.float32),
    (".bin", np.uint16),
]


def tagged(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


@pytest.mark.parametrize(("suffix", "dtype"), DEPTH_FILES)
def test_every_depth_format_gives_the_same_frame(tmp_path, suffix, dtype):
    frame = read_frame(PHOTO, save(tmp_path / f"dépth 1{suffix}", DEPTH.astype(dtype)))
    assert frame.depth.dtype == np.float32
    assert np.array_equal(frame.depth, DEPTH)


def test_a_pfms_scale_is_not_a_factor(tmp_path):
    path = tmp_path / "depth.pfm"
    path.write_bytes(b"Pf\n8 6\n-255.0\n" + DEPTH[::-1].astype("<f4").tobytes())
    assert np.array_equal(read_frame(PHOTO, path).depth, DEPTH)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "LA"])
def test_grey_depth_saved_in_a_colour_mode(tmp_path, mode):
    Image.fromarray(DEPTH.astype(np.uint8)).convert(mode).save(tmp_path / "depth.png")
    assert np.array_equal(read_frame(PHOTO, tmp_path / "depth.png").depth, DEPTH)


def test_16_bit_depth_in_three_channels_keeps_its_bits(tmp_path):
    cv2.imwrite(tmp_path / "depth.png", np.dstack([DEPTH * 37] * 3))
    assert np.array_equal(read_frame(PHOTO, tmp_path / "depth.png").depth, DEPTH * 37)


@pytest.mark.parametrize(
    "photo",
    [
        PHOTO / 255,
        PHOTO.astype(np.float32),
        PHOTO.astype(np.uint16) * 257,
        PHOTO.astype(np.int64),
        np.asfortranarray(PHOTO),
        np.dstack([PHOTO, PHOTO[..., 0]]),
        Image.fromarray(PHOTO),
        (torch.from_numpy(PHOTO).permute(2, 0, 1)[None] / 255).requires_grad_(),
    ],
)
def test_photos_as_people_hold_them(photo):
    assert np.array_equal(read_frame(photo, DEPTH[..., None]).photo, PHOTO)


def test_without_a_mask_and_with_one():
    photo, depth = PHOTO[:2, :12], np.array([[2, 0, -1, np.nan, np.inf, 3]], np.float32)
    assert read_frame(photo, depth).valid.tolist() == [[1, 0, 0, 0, 0, 1]]
    frame = read_frame(photo, depth, valid=[[1, 1, 1, 1, 1, 0]])
    assert frame.valid.tolist() == [[1, 1, 1, 0, 0, 0]]
    assert frame.depth.tolist() == [[2, 0, -1, 0, 0, 0]]
    confidence = [[0, 2, 2, 2, 2, 1]]
    assert read_frame(photo, depth, confidence=confidence).valid.sum() == 1
    assert read_frame(photo, depth, confidence=confidence, min_confidence=0).valid.sum() == 2
    assert read_frame(photo, depth, max_depth=2.5).valid.sum() == 1
    assert read_frame(photo, np.array([[65535, *[900] * 5]], np.uint16)).valid.sum() == 5


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_depth_stored_like_a_tagged_photo_is_turned_with_it(tmp_path, orientation, suffix):
    reference = save(tmp_path / "reference.png", PHOTO, exif=tagged(orientation))
    photo = save(tmp_path / f"photo{suffix}", PHOTO, exif=tagged(orientation))
    choice = "as-photo" if 2 <= orientation <= 4 else "auto"
    frame = read_frame(photo, PHOTO[..., 0] + 1.0, depth_orientation=choice)
    with Image.open(reference) as image:
        assert np.array_equal(frame.photo, ImageOps.exif_transpose(image))
    assert np.array_equal(frame.depth, frame.photo[..., 0] + 1.0)


def test_upright_depth_is_left_upright(tmp_path):
    photo = save(tmp_path / "photo.jpg", PHOTO, exif=tagged(6))
    assert np.array_equal(read_frame(photo, DEPTH.T).depth, DEPTH.T)


def test_a_half_turn_is_ambiguous(tmp_path):
    with pytest.raises(InputError, match="depth_orientation"):
        read_frame(save(tmp_path / "photo.jpg", PHOTO, exif=tagged(3)), DEPTH)


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    data = bytearray(save(tmp_path / "photo.png", PHOTO).read_bytes())
    data[16:24] = struct.pack(">II", 10_000, 8_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "photo.png").write_bytes(data)
    with pytest.raises(InputError, match="limit of 64 megapixels"):
        read_frame(tmp_path / "photo.png", DEPTH)


@given(st.sampled_from(DEPTH_FILES), st.floats(0, 0.95))
def test_a_truncated_file_is_refused_or_read_whole(tmp_path_factory, file, share):
    assume(file[0] != ".bin")  # with no header, a part may be a smaller image
    path = save(tmp_path_factory.mktemp("cut") / f"depth{file[0]}", DEPTH.astype(file[1]))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    try:
        frame = read_frame(PHOTO, path)
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert np.array_equal(frame.depth, DEPTH)


@given(st.sampled_from(DEPTH_FILES), st.floats(0, 0.999), st.binary(min_size=1, max_size=4))
def test_a_garbled_file_is_read_or_gets_a_clear_error(tmp_path_factory, file, share, junk):
    assume(file[0] != ".hdf5")  # the HDF5 library trusts its files
    path = save(tmp_path_factory.mktemp("junk") / f"depth{file[0]}", DEPTH.astype(file[1]))
    data, start = bytearray(path.read_bytes()), int(share * path.stat().st_size)
    data[start : start + len(junk)] = junk
    path.write_bytes(data)
    try:
        frame = read_frame(PHOTO, path)
    except InputError as error:
        assert "depth" in str(error)
    else:
        assert np.isfinite(frame.depth).all()


def test_depth16_drops_its_confidence_bits_and_readings_of_none(tmp_path):
    raw = DEPTH | np.arange(8, dtype=np.uint16) << 13
    frame = read_frame(PHOTO, save(tmp_path / "depth16.bin", raw))
    assert np.array_equal(frame.depth, DEPTH * (np.arange(8) != 1))


@pytest.mark.parametrize("orientation", [1, 6])
def test_heic(tmp_path, scene, orientation):
    pillow_heif.register_heif_opener()
    photo = save(
        tmp_path / "photo.heic", scene.photo, exif=tagged(orientation).tobytes(), quality=95
    )
    frame, turns = read_frame(photo, scene.coarse()), -(orientation == 6)
    assert np.abs(frame.photo - np.rot90(scene.photo, turns).astype(float)).mean() < 3
    assert np.array_equal(frame.depth, np.rot90(scene.coarse(), turns))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_intrinsics_and_pose_are_turned_with_the_photo(tmp_path, orientation):
    camera = Camera(32, 24, 30, 33, 14, 13, (0.1, 0, 0.01, 0.02))
    depth = np.ones((24, 32))
    depth[5, 27] = 3
    photo = save(tmp_path / "photo.png", PHOTO, exif=tagged(orientation))
    shot = frames.Shot(photo, depth, cameras=Calibration(photo=camera), pose=np.eye(4))
    frame = frames.read_shot(shot, ReadOptions(depth_orientation="as-photo"))
    ((row, column),) = np.argwhere(frame.depth == 3)
    ray, expected = (
        c.rays(np.array([p]))[0]
        for c, p in ((frame.calibration.photo, column + 1j * row), (camera, 27 + 5j))
    )
    in_world = frame.pose[:3, :3] @ (ray.real, ray.imag, 1)
    np.testing.assert_allclose(in_world, (expected.real, expected.imag, 1), atol=1e-5)


def test_depth_on_its_side_is_turned_as_told():
    assert np.array_equal(
        read_frame(PHOTO, np.rot90(DEPTH), depth_orientation="turn-right").depth, DEPTH
    )


def test_a_wider_depth_map_is_the_middle_band():
    frame = read_frame(PHOTO, DEPTH[1:-1], fit="centre")
    assert np.array_equal(frame.depth[1:-1], DEPTH[1:-1]) and not frame.valid[[0, -1]].any()
    assert np.array_equal(read_frame(PHOTO[4:-4], DEPTH, fit="centre").depth, DEPTH[1:-1])
    assert read_frame(PHOTO, DEPTH[1:-1], fit="stretch").valid.sum() == DEPTH.size
