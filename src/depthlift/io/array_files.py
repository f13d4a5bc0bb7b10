"""Depth formats that are not ordinary images. Each checks its size before it decodes."""

import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from depthlift.core.errors import needs_extra
from depthlift.core.options import ReadOptions
from depthlift.io.images import MAX_PIXELS, check_size
from depthlift.io.points import read_cloud
from depthlift.io.raw_files import RAW_SUFFIXES, read_raw
from depthlift.io.tables import read_grid

DEPTH_NAMES = ("depth", "Z", "z")


def read_npy(path: Path) -> np.ndarray:
    return np.lib.format.open_memmap(path, "r")


def _read_npz(path: Path, options: ReadOptions) -> np.ndarray:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
        name = _depth_among(arrays.files, options.depth_channel)
        if zipfile.ZipFile(file).getinfo(f"{name}.npy").file_size > 8 * MAX_PIXELS:
            raise ValueError(f"it is over the limit of {MAX_PIXELS // 10**6} megapixels")
        return arrays[name]


def _read_hdf5(path: Path, options: ReadOptions) -> np.ndarray:
    with needs_extra("formats", "reading HDF5"):
        import h5py
    with path.open("rb") as stream, h5py.File(stream) as file:
        array = file[_depth_among(list(file), options.depth_channel)]
        check_size(array.size // len(array), len(array), str(path))
        return array[()]


def _read_exr(path: Path, options: ReadOptions) -> np.ndarray:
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
    channels = {name: c.pixels for part in parts for name, c in part.channels.items()}
    if not options.depth_channel and channels.keys() - {"A"} == set("RGB"):
        planes = [channels[name] for name in "RGB"]
        # Some apps fill the red channel alone.
        return np.dstack(planes) if planes[1].any() or planes[2].any() else planes[0]
    return channels[_depth_among(list(channels), options.depth_channel)]


def _read_sintel(path: Path) -> np.ndarray:
    tag, width, height = np.fromfile(path, "S4, <i4, <i4", count=1).item()
    if tag != b"PIEH":
        raise ValueError("it is not a Sintel depth file")
    check_size(width, height, str(path))
    return np.fromfile(path, "<f4", offset=12).reshape(height, width)


def _depth_among(names: list[str], asked: str | None) -> str:
    """A renderer's layers are named like ViewLayer.Depth.Z."""
    if asked:
        chosen = [name for name in names if name == asked]
    else:
        depths = [
            name for name in names if name in DEPTH_NAMES or "depth" in name.lower().split(".")
        ]
        chosen = depths or names
    if len(chosen) != 1:
        raise ValueError(f"it holds [{', '.join(names)}]: name the depth with `depth_channel`")
    return chosen[0]


READERS: dict[str, Callable[[Path, ReadOptions], np.ndarray]] = {
    ".npy": lambda path, options: read_npy(path),
    ".npz": _read_npz,
    ".hdf5": _read_hdf5,
    ".h5": _read_hdf5,
    ".exr": _read_exr,
    ".dpt": lambda path, options: _read_sintel(path),
    **dict.fromkeys(RAW_SUFFIXES, read_raw),
}
# Files of these kinds are seldom depth, so they are read only when they are named.
NAMED_READERS = READERS | {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".xyz"), lambda path, options: read_grid(path)),
    **dict.fromkeys((".ply", ".pcd"), lambda path, options: read_cloud(path)),
}
