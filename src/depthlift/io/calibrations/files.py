"""Reading any calibration file, and writing our own."""

import json
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import yaml

from depthlift.core.camera import Calibration, Camera
from depthlift.core.errors import InputError, reading
from depthlift.core.resample import Size, same_shape
from depthlift.io.atomic import atomic_write
from depthlift.io.calibrations.azure import from_azure
from depthlift.io.calibrations.intrinsics import named_camera
from depthlift.io.calibrations.kalibr import from_kalibr
from depthlift.io.calibrations.kinect2 import is_kinect2, read_kinect2
from depthlift.io.calibrations.kitti import from_kitti, is_kitti, read_kitti
from depthlift.io.calibrations.opencv import from_opencv, read_file_storage
from depthlift.io.calibrations.realsense import from_realsense, read_viewer_facts
from depthlift.io.calibrations.ros import camera_of_info, is_camera_info
from depthlift.io.calibrations.sizes import assumed_size
from depthlift.io.tables import read_numbers

MAX_BYTES = 1_000_000
MATRIX_SHAPES = (3, 3), (3, 4), (4, 4)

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
        document = _parse_folder(path) if path.is_dir() else _parse(path)
        ours = isinstance(document.get("format"), int)
        return from_fields(document if ours else _fields(document, photo, depth)), ours


def from_fields(fields: dict[str, Any]) -> Calibration:
    return msgspec.convert(fields, Calibration, strict=False, dec_hook=_as_complex)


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


def _fields(document: dict[str, Any], photo: Size, depth: Size) -> dict[str, Any]:
    """A `Calibration`'s, from another tool's document."""
    if "CalibrationInformation" in document:
        return from_azure(document, photo, depth)
    if "color_intrinsics" in document:
        return from_realsense(document, photo, depth)
    if "cam0" in document:
        return from_kalibr(document)
    if is_kitti(document):
        return from_kitti(document, photo)
    if is_camera_info(document):
        return {"photo": camera_of_info(document)}
    if "fx" in map(str.lower, document):
        return {"photo": named_camera(document, photo)}
    if "intrinsic_matrix" in document and np.ravel(document["intrinsic_matrix"])[6:8].any():
        # Open3D lists it column by column.
        matrix = np.reshape(document["intrinsic_matrix"], (3, 3)).T
        document = document | {"intrinsic_matrix": matrix}
    return from_opencv(document, photo, depth)


def _parse_folder(folder: Path) -> dict[str, Any]:
    if is_kinect2(folder):
        return read_kinect2(folder, _parse)
    if (folder / "calib_cam_to_cam.txt").exists():
        return _parse(folder / "calib_cam_to_cam.txt") | _parse(folder / "calib_velo_to_cam.txt")
    raise ValueError("it is a folder, but neither iai_kinect2's nor KITTI's")


def _parse(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError("it is over 1 MB")
    match path.suffix.lower():
        case ".yml" | ".yaml" | ".xml" | ".txt" | ".csv":
            document = _parse_text(path, path.read_text(encoding="utf-8-sig"))
        case ".npz":
            with np.load(path) as arrays:
                document = dict(arrays)
        case _:
            document = json.loads(path.read_bytes())
    if isinstance(document, list) and np.shape(document) in MATRIX_SHAPES:
        # ScanNet pads the matrix to 4x4, and a projection has a fourth column.
        return {"K": np.array(document)[:3, :3]}
    if not isinstance(document, dict):
        raise ValueError("it holds neither named values nor a camera matrix")
    return document


def _parse_text(path: Path, text: str) -> object:
    if re.match(r"\s*(%YAML:|<)", text) or "!!opencv" in text:
        return read_file_storage(text)
    if re.search(r"(?m)^\s*(P\d|P_rect_\d+|calib_time):", text):
        return read_kitti(text)
    if re.search(r"(?i)resolution x", text):
        return read_viewer_facts(path)
    if re.search(r"(?m)^[^#\n]*\w:", text):
        # A topic's echo holds many messages.
        return next(filter(None, yaml.safe_load_all(text)), None)
    numbers = read_numbers(path)
    return (numbers.reshape(3, 3) if numbers.size == 9 else numbers).tolist()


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
