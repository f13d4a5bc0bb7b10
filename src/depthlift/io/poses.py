"""Poses, (4, 4), from a camera with x right, y down and z ahead to the world.

A pose that is not finite is None: apps write NaN where tracking was lost.
"""

import cv2
import numpy as np
from numpy.typing import ArrayLike

# ARKit, OpenGL and nerfstudio have y up and z behind.
FLIP_AXES = np.diag([1.0, -1, -1, 1])


def from_rows(rows: ArrayLike, arkit: bool = False) -> np.ndarray | None:
    """From a 3x4 or 4x4 matrix, row by row."""
    pose = np.vstack([np.reshape(rows, (-1, 4)).astype(float)[:3], [0, 0, 0, 1]])
    if not np.isfinite(pose).all():
        return None
    if not np.allclose(pose[:3, :3] @ pose[:3, :3].T, np.eye(3), atol=0.01):
        raise ValueError("the pose is not a rotation and a translation")
    return pose @ FLIP_AXES if arkit else pose


def from_quaternion(position: ArrayLike, xyzw: ArrayLike, arkit: bool = False) -> np.ndarray | None:
    x, y, z, w = np.asarray(xyzw, float)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    if abs(np.linalg.norm([x, y, z, w]) - 1) > 0.01:
        raise ValueError("the pose's quaternion is not of length 1")
    rotation = np.eye(3) + 2 * w * cross + 2 * cross @ cross
    return from_rows(np.c_[rotation, np.asarray(position, float)], arkit)


def from_world_to_camera(axis_angle: np.ndarray, translation: np.ndarray) -> np.ndarray | None:
    rotation = cv2.Rodrigues(axis_angle)[0].T
    return from_rows(np.c_[rotation, -rotation @ translation])


def nearest_in_time(times: np.ndarray, time: float, tolerance: float) -> int | None:
    index = int(np.abs(times - time).argmin())
    return index if abs(times[index] - time) <= tolerance else None
