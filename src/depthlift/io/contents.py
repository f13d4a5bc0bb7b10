"""What a layout finds: named frames, each read on demand so that a bad one spoils no other."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from depthlift.core.camera import Calibration, Camera
from depthlift.core.resample import Size, same_shape
from depthlift.io.pairing import in_order
from depthlift.io.shots import Shot

MILLIMETRE = 0.001
SAME_PIXEL = 0.5


class Header(NamedTuple):
    """When an image was taken, in nanoseconds, and what its recording calls its camera's axes."""

    stamp: int
    axes: str


class Headers(NamedTuple):
    photo: Header
    depth: Header


@dataclass(frozen=True)
class Contents:
    """`shots` are in order of time. `notes` tell the user what is missing. A recording has
    `headers` for each frame, and loose files have a `folder`."""

    app: str
    shots: dict[str, Callable[[], Shot]]
    depth_only: Collection[str] = ()
    notes: Sequence[str] = ()
    headers: Mapping[str, Headers] = field(default_factory=dict)
    folder: Path | None = None


def shots_of(paths: Iterable[Path], read: Callable[[Path], Shot]) -> dict[str, Callable[[], Shot]]:
    """One frame for each file, named after it, in the order of their numbers."""
    return {path.stem: partial(read, path) for path in in_order(paths)}


def existing(path: Path) -> Path | None:
    return path if path.exists() else None


def pinhole(size: Size, fx: float, fy: float, cx: float, cy: float) -> Camera:
    return Camera(int(size[0]), int(size[1]), float(fx), float(fy), float(cx), float(cy))


def rig_of(
    photo: Camera | None, depth: Camera | None, depth_to_photo: np.ndarray | None = None
) -> Calibration:
    """Two cameras that see alike from one place are one: that depth is registered already."""
    if not (photo and depth):
        return Calibration(photo=photo, depth=depth)
    pose = np.eye(4) if depth_to_photo is None else depth_to_photo
    same_lens = np.allclose(depth.resized(photo.size).matrix, photo.matrix, atol=SAME_PIXEL)
    same_lens &= depth.distortion == photo.distortion or not (depth.distorts or photo.distorts)
    if same_lens and same_shape(photo.size, depth.size) and np.allclose(pose, np.eye(4)):
        return Calibration(photo=photo)
    *rows, translation = [(x, y, z) for x, y, z in (*pose[:3, :3].tolist(), pose[:3, 3].tolist())]
    rotation = rows[0], rows[1], rows[2]
    return Calibration(photo=photo, depth=depth, rotation=rotation, translation=translation)
