"""One-channel maps (depth, masks, confidence), from files or arrays, in their own number type."""

from pathlib import Path

import cv2
import numpy as np

from depthlift.core.errors import InputError, reading
from depthlift.core.options import ReadOptions
from depthlift.io.array_files import NAMED_READERS
from depthlift.io.images import Stored, channels_last, decode

# JPEG's colour noise, in levels, in a picture that was grey.
NEARLY_GREY, GREY_PERCENT = 8, 99.9
DEFAULTS = ReadOptions()


def decode_map(path: Path, what: str, options: ReadOptions = DEFAULTS) -> Stored:
    suffix = path.suffix.lower()
    with reading(path, what):
        if suffix in NAMED_READERS:
            return Stored(NAMED_READERS[suffix](path, options))
        stored = decode(path)
        if stored.pixels.ndim == 3 and suffix == ".png":
            # Pillow keeps only 8 bits of a 16-bit PNG with several channels.
            pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
            return stored._replace(pixels=np.asarray(pixels))
        if stored.pixels.ndim == 3 and suffix in (".jpg", ".jpeg"):
            spread = np.ptp(stored.pixels[..., :3], axis=2)
            if np.percentile(spread, GREY_PERCENT) <= NEARLY_GREY:
                return stored._replace(pixels=cv2.cvtColor(stored.pixels, cv2.COLOR_RGB2GRAY))
        return stored


def read_map(path: Path, what: str = "the depth map") -> np.ndarray:
    """The map (H, W) as stored, whatever its EXIF orientation."""
    return as_map(decode_map(path, what).pixels, f"{what} {path}")


def as_map(array: np.ndarray, what: str) -> np.ndarray:
    """Takes one channel, or grey saved as RGB or RGBA."""
    first, *others = np.moveaxis(channels_last(array, what), 2, 0)
    if not all(np.array_equal(first, other, equal_nan=True) for other in others):
        raise InputError(
            f"{what} is a colour image, not one value per pixel: "
            "is it a preview, or are photo and depth swapped?"
        )
    return np.array(first, first.dtype.newbyteorder("="), order="C")
