"""From what a user holds to a `Frame`. Units, holes and orientation are settled here."""

from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from depthlift.core.camera import Calibration
from depthlift.core.errors import InputError, reading
from depthlift.core.frame import Frame
from depthlift.core.options import DepthOrientation, Kind, check_choice
from depthlift.core.resample import size_of
from depthlift.core.units import Unit, parse_unit
from depthlift.io.calibrations.files import read_calibration
from depthlift.io.images import Stored
from depthlift.io.maps import as_map, decode_map
from depthlift.io.orientation import UPRIGHT, turn_upright, untagged_depth_orientation
from depthlift.io.photos import as_rgb, decode_photo

Source = str | PathLike[str] | ArrayLike


def read_frame(
    photo: Source,
    depth: Source,
    valid: Source | None = None,
    confidence: Source | None = None,
    depth_unit: str | float | None = None,
    kind: Kind = "depth",
    calibration: Path | None = None,
    depth_orientation: DepthOrientation = "auto",
) -> Frame:
    check_choice("kind", kind, Kind)
    check_choice("depth_orientation", depth_orientation, DepthOrientation)
    stated = parse_unit(depth_unit)
    stored_photo = _stored(photo, "the photo", decode_photo)
    stored_depth = _stored_map(depth, "the depth map")
    _check_not_swapped(stored_photo.pixels, stored_depth.pixels)
    rgb = as_rgb(stored_photo.pixels)

    with np.errstate(over="ignore"):
        values = stored_depth.pixels.astype(np.float32)
    usable = np.isfinite(values)
    usable &= values > 0 if valid is None else _positive(valid, "the valid mask", values)
    if confidence is not None:
        usable &= _positive(confidence, "the confidence map", values)
    if not usable.any():
        raise InputError(f"{_describe(depth, 'the depth map')} has no valid pixel")

    turn = _depth_turn(stored_photo, stored_depth, depth_orientation)
    rgb = turn_upright(rgb, stored_photo.orientation)
    values, usable = turn_upright(np.where(usable, values, 0), turn), turn_upright(usable, turn)
    cameras = Calibration()
    if calibration is not None:
        cameras = read_calibration(calibration, size_of(rgb), size_of(values))
    if cameras.depth and stored_photo.orientation not in (None, UPRIGHT):
        raise InputError(
            "the photo has an EXIF orientation, which a calibration of two cameras knows nothing "
            "of: save the photo as the camera took it, without the tag"
        )
    return Frame(
        rgb, values, usable, Unit(kind, _integer_bits(stored_depth.pixels), stated), cameras
    )


def paths_among(*sources: Source | None) -> tuple[Path, ...]:
    return tuple(
        Path(source).absolute() for source in sources if isinstance(source, str | PathLike)
    )


def _stored(source: Source, what: str, decode: Callable[[Path], Stored]) -> Stored:
    if isinstance(source, str | PathLike):
        return decode(Path(source))
    with reading("as an array", what):
        return Stored(np.asarray(source))


def _stored_map(source: Source, what: str) -> Stored:
    pixels, orientation = _stored(source, what, partial(decode_map, what=what))
    return Stored(as_map(pixels, _describe(source, what)), orientation)


def _describe(source: Source, what: str) -> str:
    return f"{what} {source}" if isinstance(source, str | PathLike) else what


def _positive(source: Source, what: str, depth: np.ndarray) -> np.ndarray:
    mask = _stored_map(source, what).pixels
    if mask.shape != depth.shape:
        raise InputError(f"{what} is shaped {mask.shape}, but the depth map {depth.shape}")
    return mask > 0


def _check_not_swapped(photo: np.ndarray, depth: np.ndarray) -> None:
    """A colour photo given as depth is caught as such; a grey one needs this."""
    if photo.ndim == 2 and photo.dtype.itemsize > 1 and depth.dtype == np.uint8:
        raise InputError(
            f"the photo is one channel of {photo.dtype} and the depth map is 8-bit: "
            "are they swapped? The photo comes first"
        )


def _depth_turn(photo: Stored, depth: Stored, choice: DepthOrientation) -> int | None:
    match choice:
        case "as-photo":
            return photo.orientation
        case "upright":
            return UPRIGHT
    return depth.orientation or untagged_depth_orientation(*photo, depth.pixels)


def _integer_bits(depth: np.ndarray) -> int | None:
    """Wider and signed integers count as 16-bit when their values fit."""
    if depth.dtype.kind == "f" or depth.max() > 65535:
        return None
    return 8 if depth.dtype.itemsize == 1 else 16
