"""Reading any calibration file, and writing our own."""

import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from depthlift.core.camera import Calibration, Camera
from depthlift.core.errors import InputError, reading
from depthlift.core.resample import Size, same_shape
from depthlift.io.atomic import atomic_write
from depthlift.io.calibrations.azure import from_azure
from depthlift.io.calibrations.intrinsics import from_intrinsics
from depthlift.io.calibrations.opencv import from_opencv, read_file_storage
from depthlift.io.calibrations.realsense import from_realsense
from depthlift.io.calibrations.sizes import assumed_size
from depthlift.io.tables import read_numbers

MAX_BYTES = 1_000_000

CalibrationSource = (
    str | PathLike[str] | Calibration | Camera | np.ndarray | Sequence[Sequence[float]]
)


def as_calibration(source: CalibrationSource, photo: Size, depth: Size) -> tuple[Calibration, bool]:
    """The calibration, and whether it is of the upright images, as ours are, or of the stored."""
    if isinstance(source, str | PathLike):
        return read_calibration(Path(source), photo, depth)
    if isinstance(source, Calibration | Camera):
        return source if isinstance(source, Calibration) else Calibration(photo=source), True
    with reading("as a path, a Calibration or a 3x3 matrix", "`calibration`"):
        camera = Camera.from_matrix(photo, source)
        assumed_size(photo, camera.cx, camera.cy)
    return Calibration(photo=camera), False


def read_calibration(path: Path, photo: Size, depth: Size) -> tuple[Calibration, bool]:
    """The calibration, and whether it is our own. The sizes stand in where a file has none."""
    with reading(path, "the calibration"):
        if path.stat().st_size > MAX_BYTES:
            raise ValueError("it is over 1 MB")
        document = _parse(path)
        if ours := "format" in document:
            fields = document
        elif "CalibrationInformation" in document:
            fields = from_azure(document, photo, depth)
        elif "color_intrinsics" in document:
            fields = from_realsense(document)
        elif "fx" in document:
            fields = from_intrinsics(document, photo)
        else:
            fields = from_opencv(document, photo, depth)
        return msgspec.convert(fields, Calibration, strict=False, dec_hook=_as_complex), ours


def fit_calibration(calibration: Calibration, photo: Size, depth: Size) -> Calibration:
    """With its cameras scaled to images of these sizes."""
    return msgspec.structs.replace(
        calibration,
        photo=_fitted(calibration.photo, photo, "photo"),
        depth=_fitted(calibration.depth, depth, "depth map"),
    )


def write_calibration(path: Path, calibration: Calibration) -> None:
    text = msgspec.json.encode(calibration, enc_hook=lambda number: (number.real, number.imag))
    with atomic_write(path) as partial:
        partial.write_bytes(msgspec.json.format(text) + b"\n")


def _parse(path: Path) -> dict[str, Any]:
    if path.suffix.lower() in (".yml", ".yaml", ".xml"):
        return read_file_storage(path.read_text(encoding="utf-8-sig"))
    if path.suffix.lower() in (".txt", ".csv"):
        return {"K": read_numbers(path).tolist()}
    document = json.loads(path.read_bytes())
    if not isinstance(document, dict):
        raise ValueError("it holds no named values")
    return document


def _as_complex(kind: type, pair: Any) -> complex:
    x, y = pair
    return complex(float(x), float(y))


def _fitted(camera: Camera | None, size: Size, what: str) -> Camera | None:
    if camera and not same_shape(camera.size, size):
        raise InputError(
            f"the calibration is for a {what} of {camera.width}x{camera.height}, "
            f"not {size[0]}x{size[1]}"
        )
    return camera and camera.resized(size)
