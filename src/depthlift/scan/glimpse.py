"""A small copy of a posed frame, in the one form that frames are compared in."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from depthlift.align.reproject import depth_to_photo
from depthlift.align.rig import Rig
from depthlift.align.viewpoint import viewpoint
from depthlift.core.camera import Camera
from depthlift.core.frame import Frame
from depthlift.core.geometry import unproject
from depthlift.core.holes import thinned
from depthlift.core.resample import at_most, resize_smoothly, sample, size_of

DEPTH_SIDE, PHOTO_SIDE = 320, 960
LANDMARKS = 200


@dataclass(frozen=True, eq=False)
class Glimpse:
    """Depth (h, w), as z in metres with holes as 0, and perhaps a photo, of one view. `camera`
    has no distortion and the depth's size."""

    camera: Camera
    pose: np.ndarray
    depth: np.ndarray
    photo: np.ndarray | None = None

    @cached_property
    def points(self) -> np.ndarray:
        """(h, w, 3), in the camera's axes."""
        return unproject(self.camera, self.depth)

    @cached_property
    def landmarks(self) -> np.ndarray:
        """A few of its points, (count, 3), which stand for what it sees."""
        return evenly(self.points[self.depth > 0], LANDMARKS)

    @cached_property
    def distance(self) -> float:
        return float(np.median(self.landmarks[:, 2]))

    def motion_to(self, other: Glimpse) -> np.ndarray:
        """From this camera's axes to the other's."""
        return np.linalg.inv(other.pose) @ self.pose


class Neighbours(NamedTuple):
    """Those that can improve the frame whose refined pose is `pose`."""

    pose: np.ndarray
    depths: list[Glimpse]
    photos: list[Glimpse]


def glimpse_of(frame: Frame) -> Glimpse | None:
    """None for a frame that lacks a pose, a camera or a unit."""
    rig = Rig.of(frame)
    camera, pose = viewpoint(rig.calibration, frame.pose, "photo", size_of(frame.guide))
    metres = frame.unit.metres(frame.depth, frame.valid)
    if camera is None or pose is None or metres is None:
        return None
    depth, valid = frame.depth, frame.valid
    if rig.moves:
        depth, valid, _ = depth_to_photo(rig, depth, valid)
    if valid.any() and max(depth.shape) > DEPTH_SIDE:
        depth, valid = thinned(depth, valid, at_most(size_of(depth), DEPTH_SIDE))
    small = camera.resized(size_of(depth))
    depth = unproject(small, depth * valid * metres, along_ray=frame.unit.kind == "range")[..., 2]
    depth, photo = _undistorted(depth.copy(), camera, cv2.INTER_NEAREST), frame.photo
    if photo is not None:
        photo = _undistorted(resize_smoothly(photo, at_most(camera.size, PHOTO_SIDE)), camera)
    return Glimpse(small.undistorted(), pose, depth, photo) if (depth > 0).any() else None


def evenly(rows: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` of them. The golden ratio keeps the choice from falling on one column."""
    if len(rows) <= count:
        return rows
    offsets = np.arange(count) * (5**0.5 - 1) / 2 % 1
    return rows[((np.arange(count) + offsets) * len(rows) / count).astype(int)]


def _undistorted(image: np.ndarray, camera: Camera, how: int = cv2.INTER_LINEAR) -> np.ndarray:
    if not camera.distorts:
        return image
    return sample(image, camera.resized(size_of(image)).undistortion_map(), how)
