"""From what a user holds to a `Frame`. Units, holes and orientation are settled here."""

from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from depthlift.core.camera import Calibration
from depthlift.core.errors import InputError, reading
from depthlift.core.frame import Frame
from depthlift.core.options import ReadKeywords, ReadOptions
from depthlift.core.resample import size_of
from depthlift.core.units import parse_unit
from depthlift.io.calibrations.files import CalibrationSource, as_calibration, fit_calibration
from depthlift.io.grids import fit_to_photo
from depthlift.io.maps import as_map
from depthlift.io.orientation import (
    UPRIGHT,
    depth_turn,
    turn_calibration,
    turn_matrix,
    turn_upright,
    upright_size,
)
from depthlift.io.photos import as_rgb, decode_photo
from depthlift.io.points import is_cloud, projected
from depthlift.io.poses import from_rows
from depthlift.io.readings import read_readings
from depthlift.io.shots import Shot, Source, describe, given_shot, load, load_map


def read_frame(
    photo: Source,
    depth: Source | None = None,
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
    shot = given_shot(photo, depth, valid, confidence, calibration)
    return read_shot(replace(shot, pose=placed, time=time), ReadOptions(**options))


def read_shot(shot: Shot, options: ReadOptions) -> Frame:
    as_given, photo_turn = load(shot.photo, "the photo", decode_photo)
    depth, turn = load_map(shot.depth, "the depth map", options)
    photo = as_rgb(as_given)
    if is_cloud(depth, size_of(photo)):
        calibration = _upright_calibration(shot, photo, photo_turn, photo, photo_turn, cloud=True)
        metres = parse_unit(options.depth_unit) or shot.depth_unit or 1.0
        depth, turn = projected(depth, calibration, metres), UPRIGHT
        shot, calibration = replace(shot, depth_unit=metres), Calibration(photo=calibration.photo)
    else:
        depth = as_map(depth, describe(shot.depth, "the depth map"))
        _check_not_swapped(as_given, depth)
        if turn is None or options.depth_orientation != "auto":
            turn = depth_turn(photo, photo_turn, depth, options.depth_orientation)
        calibration = _upright_calibration(shot, photo, photo_turn, depth, turn)

    readings, unit = read_readings(shot, depth, options)
    photo = turn_upright(photo, photo_turn)
    readings = readings.changed(partial(turn_upright, orientation=turn))
    if not calibration.two_cameras:
        readings = readings.changed(partial(fit_to_photo, photo=size_of(photo), fit=options.fit))
    if not readings.valid.any():
        raise InputError(f"{describe(shot.depth, 'the depth map')} has no valid pixel")
    pose = shot.pose
    if pose is not None:
        axes = turn_matrix(photo_turn if calibration.photo else turn)
        pose = np.c_[pose[:, :3] @ axes.T, pose[:, 3]]
    depth, valid, confidence = readings
    kept = None if shot.depth_only else photo
    return Frame(kept, depth, valid, unit, calibration, pose, shot.time, confidence)


def recalibrated(frame: Frame, source: CalibrationSource | None) -> Frame:
    """A frame is upright already, so any calibration is taken to be of the upright images."""
    if source is None:
        return frame
    sizes = size_of(frame.guide), size_of(frame.depth)
    return replace(frame, calibration=fit_calibration(as_calibration(source, *sizes)[0], *sizes))


def _upright_calibration(
    shot: Shot,
    photo: np.ndarray,
    photo_turn: int | None,
    depth: np.ndarray,
    depth_turn: int | None,
    cloud: bool = False,
) -> Calibration:
    """A `cloud` has no way up, and no size that a depth camera must fit."""
    calibration, upright = shot.cameras, False
    if shot.calibration is not None:
        calibration, upright = as_calibration(shot.calibration, size_of(photo), size_of(depth))
    if not upright:
        calibration = turn_calibration(calibration, photo_turn, None if cloud else depth_turn)
    depth_size = upright_size(depth, depth_turn)
    if cloud and calibration.depth:
        depth_size = calibration.depth.size
    return fit_calibration(calibration, upright_size(photo, photo_turn), depth_size)


def _check_not_swapped(photo: np.ndarray, depth: np.ndarray) -> None:
    """A colour photo given as depth is caught as such; a grey one needs this."""
    if (
        photo.ndim == 2
        and depth.dtype == np.uint8
        and (photo.dtype.itemsize > 1 or photo.size < depth.size)
    ):
        raise InputError(
            f"the photo is one channel of {photo.dtype} and the depth map is 8-bit: "
            "are they swapped? The photo comes first"
        )
