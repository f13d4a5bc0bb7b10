"""What a job's folder remembers of each finished frame."""

import zlib
from typing import Literal, NamedTuple

import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.options import DepthFormat
from depthlift.core.settings import Settings


class Origin(NamedTuple):
    """`fingerprint` stands for all input and settings, and `photo` for the photo alone."""

    fingerprint: str
    photo: int
    time: float | None


class Record(Settings, frozen=True):
    """A finished frame. `metres` is per unit of its depth file; `span` is in that unit."""

    fingerprint: str
    metres: float | None
    assumed: bool
    span: tuple[float, float]
    guided: bool
    camera: Camera | None
    pose: list[list[float]] | None
    photo: int | None = None
    time: float | None = None
    saved_as: DepthFormat | None = None
    has_normals: bool = False
    format: Literal[1] = 1

    @property
    def needs_millimetres(self) -> bool:
        """nerfstudio takes any depth file to hold millimetres, so floats get a copy that does."""
        placed = self.metres and self.camera and self.pose
        return bool(placed) and self.saved_as not in ("png", None)


def checksum(array: np.ndarray) -> int:
    return zlib.crc32(np.ascontiguousarray(array).data)
