"""Writing depth. The suffix picks the format, and holes are 0 in all of them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from depthlift.core.errors import OutputError
from depthlift.core.units import METRES_PER_UNIT, Unit, typical_value
from depthlift.io.atomic import atomic_write

SUFFIXES = (".png", ".tiff", ".tif", ".pfm", ".npy")
_USE_FLOATS = "write .tiff, .pfm or .npy instead"


def check_output(path: Path, inputs: Iterable[Path], suffixes: Sequence[str] = SUFFIXES) -> None:
    if path.suffix.lower() not in suffixes:
        raise OutputError(f"cannot write {path}: the suffix must be one of {' '.join(suffixes)}")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise OutputError(f"{path} is an input, and is never overwritten: choose another name")


def becomes_millimetres(path: Path, unit: Unit) -> bool:
    """Values keep their unit in every other case."""
    return path.suffix.lower() == ".png" and unit.bits is None


def write_depth(path: Path, depth: np.ndarray, valid: np.ndarray, unit: Unit) -> None:
    suffix = path.suffix.lower()
    if becomes_millimetres(path, unit):
        depth = depth * np.float32(_millimetres_per_unit(depth, valid, unit))
    pixels = _as_integers(depth, valid, unit) if suffix == ".png" else depth
    with atomic_write(path) as partial, partial.open("wb") as file:
        match suffix:
            case ".png":
                file.write(cv2.imencode(".png", pixels)[1].tobytes())
            case ".npy":
                np.save(file, pixels)
            case _:
                Image.fromarray(pixels).save(file)


def _as_integers(depth: np.ndarray, valid: np.ndarray, unit: Unit) -> np.ndarray:
    dtype = np.uint8 if unit.bits == 8 else np.uint16
    top = np.iinfo(dtype).max
    levels = np.rint(depth)
    low = levels.min(where=valid, initial=top)
    if unit.bits and depth.min() >= 0:
        # The input fitted, so only interpolation's overshoot lies outside.
        return (levels.clip(1, top) * valid).astype(dtype)
    if low < 1 or levels.max() > top:
        raise OutputError(
            f"a PNG holds 1 to {top}, but this depth would run from {low:g} to {levels.max():g}: "
            + _USE_FLOATS
        )
    return levels.astype(dtype)


def _millimetres_per_unit(depth: np.ndarray, valid: np.ndarray, unit: Unit) -> float:
    if unit.kind == "disparity":
        raise OutputError(f"a PNG would round disparity to whole pixels: {_USE_FLOATS}")
    typical = typical_value(depth, valid)
    metres = unit.metres(typical)
    if metres is None:
        raise OutputError(
            f"a PNG holds millimetres, and depth around {typical:g} is unlikely to be in metres: "
            f"state --depth-unit, or {_USE_FLOATS}"
        )
    return metres / METRES_PER_UNIT["mm"]
