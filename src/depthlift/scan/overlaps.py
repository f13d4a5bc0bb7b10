"""Which keyframes see the same things as a frame, found without trying them all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from depthlift.core.geometry import project, transform
from depthlift.scan.keyframes import Keyframe

CANDIDATES = 40
LEAST_SHARE = 0.25


class Overlap(NamedTuple):
    """The share of a frame's landmarks that lie in the view of a keyframe, and the
    median angle there between the two cameras, in radians."""

    keyframe: int
    share: float
    angle: float


class Overlaps:
    def __init__(self, frames: Sequence[Keyframe], poses: Sequence[np.ndarray]) -> None:
        self._frames, self._poses = frames, poses
        places = [_outlook(pose, f.distance) for f, pose in zip(frames, poses, strict=True)]
        self._tree = KDTree(places)

    def around(self, pose: np.ndarray, landmarks: np.ndarray) -> list[Overlap]:
        """For a frame's pose and points in its own axes. The closest keyframe comes first."""
        ranks = range(1, min(CANDIDATES, len(self._frames)) + 1)
        _, indices = self._tree.query(_outlook(pose, float(np.median(landmarks[:, 2]))), ranks)
        found = []
        for index in indices.tolist():
            motion, camera = np.linalg.inv(self._poses[index]) @ pose, self._frames[index].camera
            points = transform(motion, landmarks)
            pixels, _ = project(camera, points)
            inside = (pixels.real > 0) & (pixels.real < camera.width)
            inside &= (pixels.imag > 0) & (pixels.imag < camera.height)
            if inside.mean() > LEAST_SHARE:
                rays = points[inside], points[inside] - motion[:3, 3]
                angles = np.arctan2(np.linalg.norm(np.cross(*rays), axis=1), np.vecdot(*rays))
                found.append(Overlap(index, inside.mean(), float(np.median(angles))))
        return found


def _outlook(pose: np.ndarray, distance: float) -> np.ndarray:
    """Where a camera looks, and where it stands, which matters less."""
    return np.r_[pose[:3, 3] + distance * pose[:3, 2], pose[:3, 3] / 2]
