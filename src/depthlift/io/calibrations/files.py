"""Reading any calibration file, and writing our own."""

import json
from pathlib import Path
from typing import Any

import msgspec

from depthlift.core.camera import Calibration, Camera
from depthlift.core.errors import InputError, reading
from depthlift.core.resample import Size, same_shape
from depthlift.io.atomic import atomic_write
from depthlift.io.calibrations.azure import from_azure
from depthlift.io.calibrations.opencv import from_opencv, read_file_storage
from depthlift.io.calibrations.realsense import from_realsense

MAX_BYTES = 1_000_000


def read_calibration(path: Path, photo: Size, depth: Size) -> Calibration:
    """The calibration, with its cameras scaled to images of these sizes."""
    with reading(path, "the calibration"):
        if path.stat().st_size > MAX_BYTES:
            raise ValueError("it is over 1 MB")
        document = _parse(path)
        if "CalibrationInformation" in document:
            fields = from_azure(document, photo, depth)
        elif "color_intrinsics" in document:
            fields = from_realsense(document)
        elif "format" in document:
            fields = document
        else:
            fields = from_opencv(document, photo, depth)
        found = msgspec.convert(fields, Calibration, strict=False, dec_hook=_as_complex)
    return msgspec.structs.replace(
        found,
        photo=_fitted(found.photo, photo, "photo", path),
        depth=_fitted(found.depth, depth, "depth map", path),
    )


def write_calibration(path: Path, calibration: Calibration) -> None:
    text = msgspec.json.encode(calibration, enc_hook=lambda number: (number.real, number.imag))
    with atomic_write(path) as partial:
        partial.write_bytes(msgspec.json.format(text) + b"\n")


def _parse(path: Path) -> dict[str, Any]:
    if path.suffix.lower() in (".yml", ".yaml", ".xml"):
        return read_file_storage(path.read_text(encoding="utf-8-sig"))
    document = json.loads(path.read_bytes())
    if not isinstance(document, dict):
        raise ValueError("it holds no named values")
    return document


def _as_complex(kind: type, pair: Any) -> complex:
    x, y = pair
    return complex(float(x), float(y))


def _fitted(camera: Camera | None, size: Size, what: str, path: Path) -> Camera | None:
    if camera and not same_shape(camera.size, size):
        raise InputError(
            f"{path} is for a {what} of {camera.width}x{camera.height}, not {size[0]}x{size[1]}"
        )
    return camera and camera.resized(size)
