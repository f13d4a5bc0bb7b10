"""Decoding an image file, within the size limit."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from depthlift.core.errors import InputError, needs_extra, reading
from depthlift.io.orientation import turn_back

MAX_PIXELS = 64_000_000
CHANNELS = (1, 3, 4)
HEIF_SUFFIXES = (".heic", ".heif")


class Stored(NamedTuple):
    """Pixels as they were stored, and the EXIF orientation that came with them."""

    pixels: np.ndarray
    orientation: int | None = None


def check_size(width: int, height: int, what: str) -> None:
    if width < 1 or height < 1:
        raise InputError(f"{what} is empty")
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{what} is {width}x{height}, over the limit of {MAX_PIXELS // 10**6} megapixels"
        )


def channels_last(array: np.ndarray, what: str) -> np.ndarray:
    """(H, W, 1) or (H, W, 3), from an image with any alpha, a batch of one, or channels first."""
    if array.dtype.kind not in "buif":
        raise InputError(f"{what} must hold numbers, not {array.dtype}")
    image = array[0] if array.ndim == 4 and len(array) == 1 else array
    if image.ndim == 2:
        image = image[..., None]
    if image.ndim == 3 and image.shape[2] not in CHANNELS and image.shape[0] in CHANNELS:
        image = np.moveaxis(image, 0, 2)
    if image.ndim != 3 or image.shape[2] not in CHANNELS:
        raise InputError(f"{what} must be shaped (H, W) or (H, W, channels), not {array.shape}")
    check_size(image.shape[1], image.shape[0], what)
    return image[..., :3]


def image_size(path: Path) -> tuple[int, int]:
    with reading(path, "the image"), Image.open(path) as image:
        return image.size


def is_colour(path: Path) -> bool:
    with reading(path, "the image"), Image.open(path) as image:
        return len(image.getbands()) > 1


def decode(path: Path) -> Stored:
    """Grey (H, W) in the file's number type, or RGB(A). The header alone refuses a huge file."""
    if path.suffix.lower() in HEIF_SUFFIXES:
        with needs_extra("formats", "reading HEIC"):
            import pillow_heif
        pillow_heif.register_heif_opener()
    with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
        check_size(*image.size, str(path))
        orientation = image.getexif().get(ExifTags.Base.Orientation)
        orientation = image.info.get("original_orientation") or orientation
        plain = image.mode in ("1", "L", "F", "RGB", "RGBA") or image.mode.startswith("I")
        pixels = np.asarray(image if plain else image.convert("RGBA"))
        if image.format == "PPM" and image.mode == "I":
            pixels = pixels.astype(np.uint16)  # Pillow widens a 16-bit PGM
        if image.format in ("TIFF", "HEIF"):
            pixels = turn_back(pixels, orientation)  # Pillow turns these by itself
        return Stored(pixels, orientation)
