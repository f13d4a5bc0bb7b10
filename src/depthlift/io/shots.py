"""One frame as a user or a capture holds it: files or arrays, not yet read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from depthlift.core.camera import Calibration
from depthlift.core.errors import InputError, reading
from depthlift.core.options import ReadOptions
from depthlift.io.calibrations.files import CalibrationSource, from_fields
from depthlift.io.calibrations.intrinsics import named_camera
from depthlift.io.calibrations.realsense import read_viewer_facts, viewer_file_beside
from depthlift.io.images import Stored
from depthlift.io.maps import DEFAULTS, decode_map
from depthlift.io.portraits import read_own_depth

Source = str | PathLike[str] | ArrayLike


@dataclass(frozen=True)
class Shot:
    """A `calibration` from the user takes the place of the capture's own `cameras`. For a frame
    that is `depth_only`, `photo` is another frame's, which shows the size and the way up."""

    photo: Source
    depth: Source | Stored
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


def given_shot(
    photo: Source,
    depth: Source | None,
    valid: Source | None = None,
    confidence: Source | None = None,
    calibration: CalibrationSource | None = None,
) -> Shot:
    """With whatever else the files hold: a portrait's depth, or the RealSense viewer's cameras."""
    if depth is not None:
        return Shot(photo, depth, valid, confidence, calibration, _viewers_cameras(photo, depth))
    if not isinstance(photo, str | PathLike):
        raise InputError("give the depth with the photo, or a Frame")
    own, metres = read_own_depth(Path(photo))
    return Shot(photo, own, valid, confidence, calibration, depth_unit=metres)


def load(source: Source | Stored, what: str, decode: Callable[[Path], Stored]) -> Stored:
    if isinstance(source, Stored):
        return source
    if isinstance(source, str | PathLike):
        return decode(Path(source))
    with reading("as an array", what):
        return Stored(np.asarray(source.detach() if hasattr(source, "detach") else source))


def load_map(source: Source | Stored, what: str, options: ReadOptions = DEFAULTS) -> Stored:
    return load(source, what, partial(decode_map, what=what, options=options))


def describe(source: Source | Stored, what: str) -> str:
    return f"{what} {source}" if isinstance(source, str | PathLike) else what


def _viewers_cameras(photo: Source, depth: Source) -> Calibration:
    cameras, calibration = {}, Calibration()
    for role, source in ("photo", photo), ("depth", depth):
        if isinstance(source, str | PathLike) and (path := viewer_file_beside(Path(source))):
            with reading(path, "the intrinsics"):
                cameras[role] = named_camera(read_viewer_facts(path), (1, 1))
                calibration = from_fields(cameras)
    return calibration
