"""The frames that see something new. Their images wait on disk, so that memory stays flat."""

import zlib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from depthlift.core.camera import Camera
from depthlift.scan.glimpse import Glimpse
from depthlift.scan.twists import as_twist

# A view is new once the camera has turned this many radians, or moved this share of its distance.
NEW_TURN, NEW_MOVE = 0.06, 0.025
HELD_IN_MEMORY = 24


class Keyframe(NamedTuple):
    """`order` counts the capture's frames, and `pose` is the capture's own."""

    order: int
    camera: Camera
    pose: np.ndarray
    distance: float
    landmarks: np.ndarray
    has_photo: bool


class Keyframes:
    """`checksum` stands for all that was kept."""

    def __init__(self, folder: Path) -> None:
        self.frames: list[Keyframe] = []
        self.checksum = 0
        self._folder = folder
        self._last_photos_pose: np.ndarray | None = None
        self._images = lru_cache(HELD_IN_MEMORY)(self._read)

    def offer(self, order: int, glimpse: Glimpse) -> None:
        photo, last = glimpse.photo, self.frames[-1].pose if self.frames else None
        if not _is_new(glimpse, last if photo is None else self._last_photos_pose):
            return
        images = {"depth": glimpse.depth}
        if photo is not None:
            self._last_photos_pose = glimpse.pose
            images["photo"] = cv2.imencode(".jpg", photo, [cv2.IMWRITE_JPEG_QUALITY, 97])[1]
        np.savez(self._folder / f"{len(self.frames)}.npz", allow_pickle=False, **images)
        facts = glimpse.camera, glimpse.pose, glimpse.distance, glimpse.landmarks
        self.frames.append(Keyframe(order, *facts, has_photo=photo is not None))
        for array in (np.array(order), glimpse.pose, glimpse.camera.matrix, *images.values()):
            self.checksum = zlib.crc32(array.tobytes(), self.checksum)

    def glimpse(self, index: int, pose: np.ndarray) -> Glimpse:
        return Glimpse(self.frames[index].camera, pose, *self._images(index))

    def _read(self, index: int) -> tuple[np.ndarray, np.ndarray | None]:
        with np.load(self._folder / f"{index}.npz") as images:
            photo = images.get("photo")
            return images["depth"], None if photo is None else cv2.imdecode(photo, cv2.IMREAD_COLOR)


def _is_new(glimpse: Glimpse, last_pose: np.ndarray | None) -> bool:
    if last_pose is None:
        return True
    twist = as_twist(np.linalg.inv(last_pose) @ glimpse.pose)
    turn, move = np.linalg.norm(twist.reshape(2, 3), axis=1)
    return bool(turn > NEW_TURN or move > NEW_MOVE * glimpse.distance)
