"""Another photo, as a judge of the depths that a frame might have."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.geometry import transform, unproject
from depthlift.core.holes import reciprocal
from depthlift.core.resample import resize_nearest, resize_smoothly, size_of
from depthlift.scan.appearance import Appearance, gaps
from depthlift.scan.glimpse import Glimpse
from depthlift.scan.residual_flow import smooth_shifts

# A point is hidden once it lies this share behind what the other frame measured.
HIDDEN_BEHIND = 0.05
# Light is matched over this share of the image, and a colour further off than this counts half.
LIGHT_SPAN, LIGHT_TOLERANCE = 0.2, 0.15
# Added to levels before their ratio is taken, since dark ones are mostly noise.
BLACK = 8
# So many imagined witnesses see no gain, so that a lone real one counts for less.
DOUBTERS = 1


class Testimony(NamedTuple):
    """uint8 (H, W): how unlike the two photos are, and 255 where the other can see the point."""

    gaps: np.ndarray
    seen: np.ndarray


class Verdict(NamedTuple):
    """(H, W): by how much a candidate narrows the witnesses' mean gap, and their least; the sum of
    the gaps that it leaves; and how many witnesses that is from."""

    gain: np.ndarray
    best_gain: np.ndarray
    gap: np.ndarray
    voices: np.ndarray


class Witness:
    """A `nearness` is 1 / z, (H, W), at the size of `camera` and of the frame's `own` photo."""

    def __init__(
        self,
        own: Appearance,
        camera: Camera,
        pose: np.ndarray,
        nearness: np.ndarray,
        other: Glimpse,
    ) -> None:
        assert other.photo is not None
        self._other, size = Appearance(other.photo), size_of(other.photo)
        self._hidden_below = resize_nearest(reciprocal(other.depth) * (1 - HIDDEN_BEHIND), size)
        # A pixel lands at far + baseline * nearness, in homogeneous coordinates.
        to_pixels = other.camera.resized(size).matrix @ (np.linalg.inv(other.pose) @ pose)[:3]
        rays = unproject(camera, np.ones_like(nearness))
        self._far = cv2.split(transform(to_pixels * (1, 1, 1, 0), rays))
        self._baseline = to_pixels[:, 3].tolist()

        columns, rows, scale, seen = self._places(nearness)
        shifts = smooth_shifts(own, self._other, np.dstack([columns, rows]), seen > 0)
        for far, shift in zip(self._far, cv2.split(shifts), strict=False):
            far += shift * scale
        self._own = self._in_others_light(own.features, nearness)

    def testify(self, nearness: np.ndarray) -> Testimony:
        columns, rows, _, seen = self._places(nearness)
        found = cv2.remap(self._other.features, columns, rows, cv2.INTER_LINEAR)
        return Testimony(gaps(found, self._own), seen)

    def _places(self, nearness: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each pixel's column and row there, its depth there over its depth here, and `seen`."""
        pairs = zip(self._baseline, self._far, strict=True)
        x, y, scale = (cv2.scaleAdd(nearness, step, far) for step, far in pairs)
        np.maximum(scale, 1e-3, out=scale)
        columns, rows = cv2.divide(x, scale, x), cv2.divide(y, scale, y)
        least = cv2.remap(self._hidden_below, columns, rows, cv2.INTER_NEAREST, borderValue=np.inf)
        return columns, rows, scale, cv2.compare(cv2.divide(nearness, scale), least, cv2.CMP_GT)

    def _in_others_light(self, features: np.ndarray, nearness: np.ndarray) -> np.ndarray:
        """Exposure changes from photo to photo, and gloss and vignetting from place to place."""
        few = np.s_[2::4, 2::4]
        columns, rows, _, seen = (plane[few] for plane in self._places(nearness))
        if not seen.any():
            return features
        found = cv2.remap(self._other.features, columns, rows, cv2.INTER_LINEAR)
        ratios = np.log((found + np.float32(BLACK)) / (features[few] + np.float32(BLACK)))
        ratios[..., 3] = 0
        overall = np.median(ratios[seen > 0], 0)
        ratios -= overall
        weight = (seen > 0) / (1 + np.square(ratios[..., 1] / LIGHT_TOLERANCE))
        window = (int(LIGHT_SPAN * max(weight.shape)) | 1,) * 2
        total, count = (cv2.blur(plane, window) for plane in (ratios * weight[..., None], weight))
        gains = np.exp(overall + total / (count[..., None] + 0.05))
        return cv2.multiply(features, resize_smoothly(gains, size_of(features)), dtype=cv2.CV_8U)


class Panel:
    """Several witnesses, heard together."""

    def __init__(self, witnesses: Sequence[Witness]) -> None:
        self._witnesses = witnesses

    def testify(self, nearness: np.ndarray) -> list[Testimony]:
        return [witness.testify(nearness) for witness in self._witnesses]

    def compare(self, now: list[Testimony], candidate: np.ndarray) -> Verdict:
        """Only those that see a point at both depths have a say, or hiding would win."""
        before, after, count = np.zeros((3, *candidate.shape), np.float32)
        least_before, least_after = np.full((2, *candidate.shape), 255, np.uint8)
        for old, new in zip(now, self.testify(candidate), strict=True):
            both = old.seen & new.seen
            for total, least, gap in (
                (before, least_before, old.gaps),
                (after, least_after, new.gaps),
            ):
                cv2.accumulate(gap, total, both)
                np.minimum(least, gap | ~both, out=least)
            cv2.accumulate(both & 1, count)
        best_gain = cv2.subtract(least_before, least_after, dtype=cv2.CV_32F)
        return Verdict((before - after) / (count + DOUBTERS), best_gain, after, count)
