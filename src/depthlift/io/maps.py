"""One-channel maps (depth, masks, confidence), from files or arrays, in their own number type."""

from pathlib import Path

import cv2
import numpy as np

from depthlift.core.errors import InputError, needs_extra, reading
from depthlift.io.images import Stored, check_size, decode

SINTEL_TAG = b"PIEH"


def decode_map(path: Path, what: str) -> Stored:
    with reading(path, what):
        match path.suffix.lower():
            case ".npy":
                return Stored(np.lib.format.open_memmap(path, "r"))
            case ".dpt":
                return Stored(_read_sintel(path))
            case ".hdf5" | ".h5":
                return Stored(_read_hdf5(path))
        stored = decode(path)
        if stored.pixels.ndim == 3 and path.suffix.lower() == ".png":
            # Pillow keeps only 8 bits of a 16-bit PNG with several channels.
            pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
            return stored._replace(pixels=np.asarray(pixels))
        return stored


def read_map(path: Path, what: str = "the depth map") -> np.ndarray:
    """The map (H, W) as stored, whatever its EXIF orientation."""
    return as_map(decode_map(path, what).pixels, f"{what} {path}")


def as_map(array: np.ndarray, what: str) -> np.ndarray:
    """Takes (H, W), (H, W, 1), and grey saved as RGB or RGBA."""
    if array.dtype.kind not in "buif":
        raise InputError(f"{what} must hold numbers, not {array.dtype}")
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4):
        raise InputError(f"{what} must be shaped (H, W), not {array.shape}")
    check_size(array.shape[1], array.shape[0], what)
    first, *others = np.moveaxis(array[..., :3], 2, 0)
    if not all(np.array_equal(first, other, equal_nan=True) for other in others):
        raise InputError(
            f"{what} is a colour image, not one value per pixel: "
            "is it a preview, or are photo and depth swapped?"
        )
    return np.array(first, first.dtype.newbyteorder("="), order="C")


def _read_hdf5(path: Path) -> np.ndarray:
    with needs_extra("formats", "reading HDF5"):
        import h5py
    with h5py.File(path) as file:
        if len(file) != 1:
            raise ValueError(f"it holds {len(file)} arrays, not one")
        (array,) = file.values()
        check_size(array.shape[1], array.shape[0], str(path))
        return array[()]


def _read_sintel(path: Path) -> np.ndarray:
    data = path.read_bytes()
    if not data.startswith(SINTEL_TAG):
        raise ValueError("not a Sintel depth file")
    width, height = np.frombuffer(data, "<i4", count=2, offset=4)
    return np.frombuffer(data, "<f4", offset=12).reshape(height, width)
