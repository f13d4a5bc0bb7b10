"""Poses, (4, 4), from a camera with x right, y down and z ahead to the world.

A pose that is not finite is None: apps write NaN where tracking was lost.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from depthlift.core.camera import is_rotation

# In seconds.
SAME_MOMENT, LONGEST_GAP = 0.02, 0.5
# ARKit, OpenGL and nerfstudio have y up and z behind.
FLIP_AXES = np.diag([1.0, -1, -1, 1])


def from_rows(rows: ArrayLike, arkit: bool = False) -> np.ndarray | None:
    """From a 3x4 or 4x4 matrix, row by row."""
    pose = np.vstack([np.reshape(rows, (-1, 4)).astype(float)[:3], [0, 0, 0, 1]])
    if not np.isfinite(pose).all():
        return None
    if not is_rotation(pose[:3, :3]):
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


def interpolated(
    times: np.ndarray, pose_at: Callable[[int], np.ndarray | None], time: float
) -> np.ndarray | None:
    """The pose between those of the two sorted `times` around `time`, unless tracking has a gap."""
    later = int(np.searchsorted(times, time))
    if not (0 < later < len(times) and times[later] - times[later - 1] <= LONGEST_GAP):
        index = nearest_in_time(times, time, SAME_MOMENT)
        return None if index is None else pose_at(index)
    first, second = pose_at(later - 1), pose_at(later)
    if first is None or second is None:
        return None
    return between(first, second, (time - times[later - 1]) / (times[later] - times[later - 1]))


def between(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    turn = cv2.Rodrigues(first[:3, :3].T @ second[:3, :3])[0]
    pose = first + share * (second - first)
    pose[:3, :3] = first[:3, :3] @ cv2.Rodrigues(share * turn)[0]
    return pose


def nearest_in_time(times: np.ndarray, time: float, tolerance: float) -> int | None:
    index = int(np.abs(times - time).argmin())
    return index if abs(times[index] - time) <= tolerance else None
