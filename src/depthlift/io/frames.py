"""From what a user holds to a `Frame`. Units, holes and orientation are settled here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from depthlift.core.camera import Calibration
from depthlift.core.errors import InputError, reading
from depthlift.core.frame import Frame
from depthlift.core.options import ReadKeywords, ReadOptions
from depthlift.core.resample import size_of
from depthlift.core.units import Unit, parse_unit
from depthlift.io.calibrations.files import CalibrationSource, as_calibration, fit_calibration
from depthlift.io.grids import fit_to_photo
from depthlift.io.images import Stored, channels_last
from depthlift.io.maps import as_map, decode_map
from depthlift.io.orientation import (
    depth_turn,
    turn_calibration,
    turn_matrix,
    turn_upright,
    upright_size,
)
from depthlift.io.photos import as_rgb, decode_photo
from depthlift.io.poses import from_rows

Source = str | PathLike[str] | ArrayLike

# What 16-bit sensors write where they have no reading, besides 0.
SATURATED = 65535


@dataclass(frozen=True)
class Shot:
    """One frame's files or arrays as they are stored, and what a capture knows about it.

    A `calibration` from the user takes the place of the capture's own `cameras`. For a frame that
    is `depth_only`, `photo` is another frame's, which shows the size and the way up.
    """

    photo: Source
    depth: Source
    valid: Source | None = None
    confidence: Source | None = None
    calibration: CalibrationSource | None = None
    cameras: Calibration = Calibration()  # noqa: RUF009
    pose: np.ndarray | None = None
    time: float | None = None
    depth_unit: float | None = None
    depth_only: bool = False

    @property
    def paths(self) -> list[Path]:
        sources = self.photo, self.depth, self.valid, self.confidence, self.calibration
        return [Path(s).absolute() for s in sources if isinstance(s, str | PathLike)]


def read_frame(
    photo: Source,
    depth: Source,
    valid: Source | None = None,
    confidence: Source | None = None,
    *,
    calibration: CalibrationSource | None = None,
    pose: ArrayLike | None = None,
    time: float | None = None,
    **options: Unpack[ReadKeywords],
) -> Frame:
    """A `Frame` from paths or arrays, which are as for a `Lifter`.

    `pose` (4, 4) leads from the camera, with x right, y down and z ahead, to the world.
    """
    with reading("as a 4x4 matrix", "`pose`"):
        placed = None if pose is None else from_rows(pose)
    shot = Shot(photo, depth, valid, confidence, calibration, pose=placed, time=time)
    return read_shot(shot, ReadOptions(**options))


def read_shot(shot: Shot, options: ReadOptions) -> Frame:
    photo, photo_turn = _stored(shot.photo, "the photo", decode_photo)
    depth, turn = _stored_map(shot.depth, "the depth map")
    _check_not_swapped(photo, depth)
    photo = as_rgb(photo)
    if turn is None or options.depth_orientation != "auto":
        turn = depth_turn(photo, photo_turn, depth, options.depth_orientation)
    unit = Unit(options.kind, _bits(depth), parse_unit(options.depth_unit) or shot.depth_unit)
    maps = _readings(shot, depth, unit, options)
    calibration = _upright_calibration(shot, photo, photo_turn, depth, turn)

    photo, maps = turn_upright(photo, photo_turn), [turn_upright(plane, turn) for plane in maps]
    if not calibration.two_cameras:
        maps = [fit_to_photo(plane, size_of(photo), options.fit) for plane in maps]
    depth, valid, *confidence = maps
    if not valid.any():
        raise InputError(f"{_describe(shot.depth, 'the depth map')} has no valid pixel")
    pose = shot.pose
    if pose is not None:
        axes = turn_matrix(photo_turn if calibration.photo else turn)
        pose = np.c_[pose[:, :3] @ axes.T, pose[:, 3]]
    kept = None if shot.depth_only else photo
    return Frame(
        kept, depth, valid, unit, calibration, pose, shot.time, next(iter(confidence), None)
    )


def recalibrated(frame: Frame, source: CalibrationSource | None) -> Frame:
    """A frame is upright already, so any calibration is taken to be of the upright images."""
    if source is None:
        return frame
    sizes = size_of(frame.guide), size_of(frame.depth)
    return replace(frame, calibration=fit_calibration(as_calibration(source, *sizes)[0], *sizes))


def _readings(shot: Shot, stored: np.ndarray, unit: Unit, options: ReadOptions) -> list[np.ndarray]:
    """Float32 depth with 0 in its holes, where it is valid, and any confidence."""
    with np.errstate(over="ignore"):
        depth = stored.astype(np.float32)
    valid = np.isfinite(depth)
    if np.ma.isMaskedArray(shot.depth):
        valid &= ~channels_last(np.ma.getmaskarray(shot.depth), "the mask").any(2)
    if shot.valid is not None:
        valid &= _beside(shot.valid, "the valid mask", depth) > 0
    else:
        valid &= (depth > 0) & ~((unit.bits == 16) & (depth == SATURATED))
    confidence = []
    if shot.confidence is not None:
        confidence = [_beside(shot.confidence, "the confidence map", depth)]
        least = options.min_confidence
        valid &= confidence[0] > 0 if least is None else confidence[0] >= least
    if options.max_depth is not None and valid.any():
        valid &= depth * unit.known_metres(depth, valid, "`max_depth`") <= options.max_depth
    return [np.where(valid, depth, 0), valid, *confidence]


def _upright_calibration(
    shot: Shot,
    photo: np.ndarray,
    photo_turn: int | None,
    depth: np.ndarray,
    depth_turn: int | None,
) -> Calibration:
    calibration, upright = shot.cameras, False
    if shot.calibration is not None:
        calibration, upright = as_calibration(shot.calibration, size_of(photo), size_of(depth))
    if not upright:
        calibration = turn_calibration(calibration, photo_turn, depth_turn)
    return fit_calibration(
        calibration, upright_size(photo, photo_turn), upright_size(depth, depth_turn)
    )


def _stored(source: Source, what: str, decode: Callable[[Path], Stored]) -> Stored:
    if isinstance(source, str | PathLike):
        return decode(Path(source))
    with reading("as an array", what):
        return Stored(np.asarray(source.detach() if hasattr(source, "detach") else source))


def _stored_map(source: Source, what: str) -> Stored:
    pixels, orientation = _stored(source, what, partial(decode_map, what=what))
    return Stored(as_map(pixels, _describe(source, what)), orientation)


def _describe(source: Source, what: str) -> str:
    return f"{what} {source}" if isinstance(source, str | PathLike) else what


def _beside(source: Source, what: str, depth: np.ndarray) -> np.ndarray:
    values = _stored_map(source, what).pixels
    if values.shape != depth.shape:
        raise InputError(f"{what} is shaped {values.shape}, but the depth map {depth.shape}")
    return values


def _check_not_swapped(photo: np.ndarray, depth: np.ndarray) -> None:
    """A colour photo given as depth is caught as such; a grey one needs this."""
    if photo.ndim == 2 and photo.dtype.itemsize > 1 and depth.dtype == np.uint8:
        raise InputError(
            f"the photo is one channel of {photo.dtype} and the depth map is 8-bit: "
            "are they swapped? The photo comes first"
        )


def _bits(depth: np.ndarray) -> int | None:
    """Wider and signed integers count as 16-bit when their values fit."""
    if depth.dtype.kind == "f" or depth.max() > SATURATED:
        return None
    return 8 if depth.dtype.itemsize == 1 else 16
