"""A recording: named frames, each read on demand so that a bad one spoils no other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from depthlift.core.camera import Camera
from depthlift.core.resample import Size
from depthlift.io.frames import Shot
from depthlift.io.pairing import in_order

MILLIMETRE = 0.001


@dataclass(frozen=True)
class Capture:
    app: str
    shots: dict[str, Callable[[], Shot]]


def shots_of(paths: Iterable[Path], read: Callable[[Path], Shot]) -> dict[str, Callable[[], Shot]]:
    """One frame for each file, named after it, in the order of their numbers."""
    return {path.stem: partial(read, path) for path in in_order(paths)}


def existing(path: Path) -> Path | None:
    return path if path.exists() else None


def pinhole(size: Size, fx: float, fy: float, cx: float, cy: float) -> Camera:
    return Camera(int(size[0]), int(size[1]), float(fx), float(fy), float(cx), float(cy))


def from_matrix(size: Size, matrix: ArrayLike) -> Camera:
    (fx, _, cx), (_, fy, cy), last = np.reshape(matrix, (3, 3)).astype(float)
    if last.tolist() != [0, 0, 1]:
        raise ValueError("the camera matrix does not end in 0, 0, 1")
    return pinhole(size, fx, fy, cx, cy)
