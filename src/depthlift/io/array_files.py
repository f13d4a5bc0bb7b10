"""Depth formats that are not ordinary images. Each checks its size before it decodes."""

import math
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from depthlift.core.errors import needs_extra
from depthlift.io.images import MAX_PIXELS, check_size

DEPTH_NAMES = ("depth", "Z", "z")


def _read_npy(path: Path) -> np.ndarray:
    return np.lib.format.open_memmap(path, "r")


def _read_npz(path: Path) -> np.ndarray:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
        name = _depth_among(arrays.files)
        if zipfile.ZipFile(file).getinfo(f"{name}.npy").file_size > 8 * MAX_PIXELS:
            raise ValueError(f"it is over the limit of {MAX_PIXELS // 10**6} megapixels")
        return arrays[name]


def _read_hdf5(path: Path) -> np.ndarray:
    with needs_extra("formats", "reading HDF5"):
        import h5py
    with path.open("rb") as stream, h5py.File(stream) as file:
        array = file[_depth_among(list(file))]
        check_size(array.size // len(array), len(array), str(path))
        return array[()]


def _read_exr(path: Path) -> np.ndarray:
    with needs_extra("formats", "reading EXR"):
        import OpenEXR
    with path.open("rb") as stream:
        first, last = OpenEXR.File(stream, header_only=True).header()["dataWindow"]
        width, height = (last - first + 1).tolist()
        check_size(width, height, str(path))
        stream.seek(0)
        parts = OpenEXR.File(stream, separate_channels=True).parts
    if not parts:
        raise ValueError("it is truncated or damaged")
    channels = {name: channel.pixels for name, channel in parts[0].channels.items()}
    if channels.keys() - {"A"} == set("RGB"):
        planes = [channels[name] for name in "RGB"]
        # Some apps fill the red channel alone.
        return np.dstack(planes) if planes[1].any() or planes[2].any() else planes[0]
    return channels[_depth_among(list(channels))]


def _read_sintel(path: Path) -> np.ndarray:
    tag, width, height = np.fromfile(path, "S4, <i4, <i4", count=1).item()
    if tag != b"PIEH":
        raise ValueError("it is not a Sintel depth file")
    check_size(width, height, str(path))
    return np.fromfile(path, "<f4", offset=12).reshape(height, width)


def _read_depth16(path: Path) -> np.ndarray:
    """Android's DEPTH16 has no header, but no count of pixels is both 4:3 and 16:9."""
    count = path.stat().st_size / 2
    for across, down in ((4, 3), (16, 9)):
        cell = math.sqrt(count / (across * down))
        if cell.is_integer():
            width, height = int(cell) * across, int(cell) * down
            check_size(width, height, str(path))
            raw = np.fromfile(path, "<u2").reshape(height, width)
            no_confidence = raw >> 13 == 1
            return np.where(no_confidence, 0, raw & 0x1FFF)
    raise ValueError("its length is not that of a 4:3 or 16:9 DEPTH16 image")


def _depth_among(names: list[str]) -> str:
    chosen = [name for name in names if name in DEPTH_NAMES] or names
    if len(chosen) != 1:
        raise ValueError(f"it holds [{', '.join(names)}]: keep one array, or name one 'depth'")
    return chosen[0]


READERS: dict[str, Callable[[Path], np.ndarray]] = {
    ".npy": _read_npy,
    ".npz": _read_npz,
    ".hdf5": _read_hdf5,
    ".h5": _read_hdf5,
    ".exr": _read_exr,
    ".dpt": _read_sintel,
    ".bin": _read_depth16,
    ".depth16": _read_depth16,
}
