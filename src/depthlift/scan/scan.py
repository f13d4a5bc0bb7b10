"""A posed capture as a whole: each frame's better pose, and the frames that can improve it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from depthlift.io.poses import between
from depthlift.scan.glimpse import Glimpse, Neighbours
from depthlift.scan.keyframes import Keyframes
from depthlift.scan.overlaps import Overlap, Overlaps

DEPTH_NEIGHBOURS, PHOTO_NEIGHBOURS = 8, 4
# Photos from about this many radians away tell most about depth, and those under the least nothing.
BEST_ANGLE, LEAST_ANGLE, WIDEST_ANGLE = 0.15, 0.015, 0.7


class Scan:
    """`poses` are the refined ones of the keyframes."""

    def __init__(self, keyframes: Keyframes, poses: Sequence[np.ndarray]) -> None:
        self._keyframes, self._poses = keyframes, poses
        self._orders = [frame.order for frame in keyframes.frames]
        self._overlaps = Overlaps(keyframes.frames, poses)

    @property
    def checksum(self) -> int:
        return self._keyframes.checksum

    @property
    def greatest_move(self) -> float:
        """How far refining moved any camera, in metres."""
        pairs = zip(self._keyframes.frames, self._poses, strict=True)
        return max(float(np.linalg.norm((frame.pose - pose)[:3, 3])) for frame, pose in pairs)

    def refined(self, order: int, pose: np.ndarray) -> np.ndarray:
        """A frame between two keyframes gets a mix of their corrections."""
        position = float(np.interp(order, self._orders, range(len(self._orders))))
        earlier, later = (
            self._poses[index] @ np.linalg.inv(self._keyframes.frames[index].pose) @ pose
            for index in (int(position), int(np.ceil(position)))
        )
        return between(earlier, later, position % 1)

    def neighbours(self, order: int, glimpse: Glimpse) -> Neighbours:
        frames, pose = self._keyframes.frames, self.refined(order, glimpse.pose)
        around = self._overlaps.around(pose, glimpse.landmarks)
        around = [o for o in around if frames[o.keyframe].order != order and o.angle < WIDEST_ANGLE]
        photos = [o for o in around if frames[o.keyframe].has_photo and o.angle > LEAST_ANGLE]
        photos.sort(key=_worth, reverse=True)

        def seen(overlap: Overlap) -> Glimpse:
            return self._keyframes.glimpse(overlap.keyframe, self._poses[overlap.keyframe])

        depths = [replace(seen(overlap), photo=None) for overlap in around[:DEPTH_NEIGHBOURS]]
        return Neighbours(pose, depths, [seen(overlap) for overlap in photos[:PHOTO_NEIGHBOURS]])


def _worth(overlap: Overlap) -> float:
    return overlap.share / (overlap.angle / BEST_ANGLE + BEST_ANGLE / overlap.angle)
