"""The one in-memory form of an input."""

from dataclasses import dataclass

import numpy as np

from depthlift.core.camera import Calibration
from depthlift.core.units import Unit


@dataclass(frozen=True)
class Frame:
    """An upright photo, uint8 RGB (H, W, 3), with float32 depth (h, w) that is 0 in holes.

    `pose` (4, 4) leads from the camera, x right, y down and z ahead, to the world, in metres. It
    is the photo camera's where the calibration knows that camera, and else the depth camera's.
    """

    photo: np.ndarray
    depth: np.ndarray
    valid: np.ndarray
    unit: Unit
    calibration: Calibration
    pose: np.ndarray | None = None
