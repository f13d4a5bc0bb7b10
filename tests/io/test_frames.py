import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from depthlift.core.errors import InputError
from depthlift.io.frames import read_frame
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
    ],
)
def test_photos_as_people_hold_them(photo):
    assert np.array_equal(read_frame(photo, DEPTH[..., None]).photo, PHOTO)


def test_without_a_mask_and_with_one():
    depth = np.array([[2, 0, -1, np.nan, np.inf, 3]], np.float32)
    assert read_frame(PHOTO, depth).valid.tolist() == [[1, 0, 0, 0, 0, 1]]
    frame = read_frame(PHOTO, depth, valid=[[1, 1, 1, 1, 1, 0]])
    assert frame.valid.tolist() == [[1, 1, 1, 0, 0, 0]]
    assert frame.depth.tolist() == [[2, 0, -1, 0, 0, 0]]
    assert read_frame(PHOTO, depth, confidence=[[0, 2, 2, 2, 2, 1]]).valid.sum() == 1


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
    with pytest.raises(InputError, match="--depth-orientation"):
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
    path = save(tmp_path_factory.mktemp("cut") / f"depth{file[0]}", DEPTH.astype(file[1]))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    try:
        frame = read_frame(PHOTO, path)
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert np.array_equal(frame.depth, DEPTH)
