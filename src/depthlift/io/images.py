"""Decoding an image file, within the size limit."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from depthlift.core.errors import InputError
from depthlift.io.orientation import turn_back

MAX_PIXELS = 64_000_000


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


def decode(path: Path) -> Stored:
    """Grey (H, W) in the file's number type, or RGB(A). The header alone refuses a huge file."""
    with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
        check_size(*image.size, str(path))
        orientation = image.getexif().get(ExifTags.Base.Orientation)
        plain = image.mode in ("1", "L", "F", "RGB", "RGBA") or image.mode.startswith("I")
        pixels = np.asarray(image if plain else image.convert("RGBA"))
        if image.format == "PPM" and image.mode == "I":
            pixels = pixels.astype(np.uint16)  # Pillow widens a 16-bit PGM
        if image.format == "TIFF":
            pixels = turn_back(pixels, orientation)  # Pillow turns a TIFF by itself
        return Stored(pixels, orientation)
