"""A frame of a job's folder, as the files that are made from the whole folder read it back."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.resample import at_most, resize_nearest, resize_smoothly, size_of
from depthlift.io.clouds import POINT, moved, points_of
from depthlift.io.maps import read_map
from depthlift.io.photos import read_photo

SEED_FRAMES, SEED_POINTS, SEED_CONFIDENCE = 48, 100_000, 0.2


class Planes(NamedTuple):
    """A frame's images at one size. Depth is in metres if it has a unit."""

    depth: np.ndarray
    photo: np.ndarray
    confidence: np.ndarray


class WrittenFrame(NamedTuple):
    """Its paths start from `root`; `metres` is per unit of its `depth`. `millimetres` is its
    depth as a PNG in that unit, if it has a unit."""

    root: Path
    depth: str
    millimetres: str | None
    photo: str
    confidence: str
    filled: str
    normals: str | None
    camera: Camera | None
    pose: np.ndarray | None
    metres: float | None

    @property
    def is_placed(self) -> bool:
        """Whether its depth can be put in the world."""
        return bool(self.camera and self.metres) and self.pose is not None

    def read(self, side: int) -> Planes:
        """At most `side` pixels long."""
        depth = read_map(self.root / self.depth)
        size = at_most(size_of(depth), side)
        return Planes(
            resize_nearest(depth, size) * np.float32(self.metres or 1),
            resize_smoothly(read_photo(self.root / self.photo), size),
            resize_nearest(read_map(self.root / self.confidence), size) / np.float32(255),
        )

    def points(self, side: int, least_confidence: float = 0) -> np.ndarray:
        assert self.camera
        depth, photo, confidence = self.read(side)
        camera = self.camera.resized(size_of(depth))
        return points_of(depth * (confidence >= least_confidence), photo, camera, along_ray=False)


def seed_cloud(frames: Sequence[WrittenFrame], count: int = SEED_POINTS) -> np.ndarray:
    """At most about `count` trusted points in the world, from frames all over the capture."""
    placed = [frame for frame in frames if frame.is_placed]
    chosen, parts = placed[:: len(placed) // SEED_FRAMES + 1], [np.empty(0, POINT)]
    for frame in chosen:
        assert frame.pose is not None
        points = frame.points(round((count / len(chosen)) ** 0.5), SEED_CONFIDENCE)
        parts.append(moved(points, frame.pose))
    return np.concatenate(parts)
