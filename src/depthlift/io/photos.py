"""Photos, from files or arrays, as uint8 RGB (H, W, 3)."""

from pathlib import Path

import numpy as np

from depthlift.core.errors import InputError, reading
from depthlift.io.array_files import read_npy
from depthlift.io.images import Stored, channels_last, decode


def decode_photo(path: Path) -> Stored:
    with reading(path, "the photo"):
        return Stored(read_npy(path)) if path.suffix.lower() == ".npy" else decode(path)


def read_photo(path: Path) -> np.ndarray:
    """The photo as stored, whatever its EXIF orientation."""
    return as_rgb(decode_photo(path).pixels)


def as_rgb(array: np.ndarray) -> np.ndarray:
    """Takes grey, RGB or RGBA, as 8- or 16-bit integers or as floats in 0..1 or 0..255."""
    array = channels_last(array, "the photo")
    if array.dtype != np.uint8:
        array = (array * np.float32(255 / _white_level(array))).clip(0, 255).round()
    return np.ascontiguousarray(np.broadcast_to(array, (*array.shape[:2], 3)), np.uint8)


def _white_level(array: np.ndarray) -> int:
    darkest, brightest = float(array.min()), float(array.max())
    # Infrared cameras put 10 to 14 bits into a 16-bit file.
    for level in (1, 2**8 - 1, 2**10 - 1, 2**12 - 1, 2**14 - 1, 2**16 - 1):
        overshoot = 0.25 * level if array.dtype.kind == "f" else 0
        if darkest >= -overshoot and brightest <= level + overshoot:
            return level
    raise InputError(
        f"the photo's values run from {darkest:g} to {brightest:g}: use 0..1 or 0..255"
    )
