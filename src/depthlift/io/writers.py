"""Writing maps. The suffix picks the format, and holes are 0 in all of them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from depthlift.core.errors import OutputError, needs_extra
from depthlift.core.units import METRES_PER_UNIT, Unit
from depthlift.io.atomic import atomic_write

MAP_SUFFIXES = (".png", ".tiff", ".tif", ".exr", ".pfm", ".npy")
DEPTH_SUFFIXES = (*MAP_SUFFIXES, ".ply", ".html")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
_USE_FLOATS = "write .tiff, .exr, .pfm or .npy instead"


def check_output(path: Path, inputs: Iterable[Path], suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise OutputError(f"cannot write {path}: the suffix must be one of {' '.join(suffixes)}")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise OutputError(f"{path} is an input, and is never overwritten: choose another name")


def becomes_millimetres(path: Path, unit: Unit) -> bool:
    """Values keep their unit in every other case."""
    return path.suffix.lower() == ".png" and unit.bits is None


def write_depth(path: Path, depth: np.ndarray, valid: np.ndarray, unit: Unit) -> None:
    if becomes_millimetres(path, unit):
        metres = unit.known_metres(depth, valid, "a PNG, unlike .tiff, .exr, .pfm or .npy,")
        depth = depth * np.float32(metres / METRES_PER_UNIT["mm"])
    _write(path, _as_integers(depth, valid, unit) if path.suffix.lower() == ".png" else depth)


def write_shares(path: Path, shares: np.ndarray) -> None:
    """A mask or a confidence: 0 to 255 in a PNG, and 0 to 1 in other formats."""
    shares = shares.astype(np.float32)
    _write(
        path, cv2.convertScaleAbs(shares, alpha=255) if path.suffix.lower() == ".png" else shares
    )


def write_photo(path: Path, photo: np.ndarray) -> None:
    with atomic_write(path) as partial:
        Image.fromarray(photo).save(partial, quality=95)


def _write(path: Path, pixels: np.ndarray) -> None:
    with atomic_write(path) as partial, partial.open("wb") as file:
        match path.suffix.lower():
            case ".png":
                file.write(cv2.imencode(".png", pixels)[1].tobytes())
            case ".npy":
                np.save(file, pixels)
            case ".exr":
                with needs_extra("formats", "writing EXR"):
                    import OpenEXR
                header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
                OpenEXR.File(header, {"Y": np.ascontiguousarray(pixels)}).write(file)
            case _:
                Image.fromarray(pixels).save(file)


def _as_integers(depth: np.ndarray, valid: np.ndarray, unit: Unit) -> np.ndarray:
    dtype = np.uint8 if unit.bits == 8 else np.uint16
    top = np.iinfo(dtype).max
    levels = np.rint(depth)
    if unit.bits and depth.min() >= 0:
        # The input fitted, so only interpolation's overshoot lies outside.
        return (levels.clip(1, top) * valid).astype(dtype)
    low = levels.min(where=valid, initial=top)
    if low < 1 or levels.max() > top:
        raise OutputError(
            f"a PNG holds 1 to {top}, but this depth would run from {low:g} to {levels.max():g}: "
            f"set `max_depth`, or {_USE_FLOATS}"
        )
    return levels.astype(dtype)
