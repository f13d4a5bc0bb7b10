"""What a layout finds: named frames, each read on demand so that a bad one spoils no other."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from depthlift.core.camera import Camera
from depthlift.core.resample import Size
from depthlift.io.frames import Shot
from depthlift.io.pairing import in_order

MILLIMETRE = 0.001


@dataclass(frozen=True)
class Contents:
    """`shots` are in order of time."""

    app: str
    shots: dict[str, Callable[[], Shot]]
    depth_only: Collection[str] = ()


def shots_of(paths: Iterable[Path], read: Callable[[Path], Shot]) -> dict[str, Callable[[], Shot]]:
    """One frame for each file, named after it, in the order of their numbers."""
    return {path.stem: partial(read, path) for path in in_order(paths)}


def existing(path: Path) -> Path | None:
    return path if path.exists() else None


def pinhole(size: Size, fx: float, fy: float, cx: float, cy: float) -> Camera:
    return Camera(int(size[0]), int(size[1]), float(fx), float(fy), float(cx), float(cy))
