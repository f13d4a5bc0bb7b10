"""A photo in the form that views are matched in."""

from functools import cached_property

import cv2
import numpy as np

from depthlift.core.resample import shifted

# Detail is this many levels for each of its local deviations, the least of which is in grey levels.
DETAIL_GAIN, DETAIL_FLOOR = 90, 5.0
# No pixel counts as further off than this: a mismatch is a mismatch.
WORST_GAP = 120
# The greatest gap of a true match: this much from noise, and the rest from blur.
NOISE_GAP = 6
GUIDE_WINDOW, GUIDE_FLOOR = (5, 5), 100.0
MEAN_COLOUR = np.full((1, 3), 1 / 3)


class Appearance:
    """`features` are uint8 (H, W, 4): the colours, and the detail at an even contrast."""

    def __init__(self, photo: np.ndarray) -> None:
        self.grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
        self._guide = self.grey.astype(np.float32)
        detail: np.ndarray = self._guide - cv2.GaussianBlur(self._guide, (0, 0), 2)
        detail /= np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), 3) + DETAIL_FLOOR**2)
        detail = cv2.GaussianBlur(detail, (0, 0), 0.6) * DETAIL_GAIN + 128
        self.features = np.dstack([photo, detail.clip(0, 255).astype(np.uint8)])

    @cached_property
    def fair_gap(self) -> np.ndarray:
        """How far off a true match may be. The busier the photo, the further."""
        blurred = cv2.blur(self.features, (7, 7))
        return _mean(gaps(self.features, blurred).astype(np.float32)) + NOISE_GAP

    def contrast(self, offset: complex) -> np.ndarray:
        """How unlike each pixel looks to the one at `offset`, x + iy: uint8 (H, W)."""
        return cv2.transform(cv2.absdiff(self._colour, shifted(self._colour, offset)), MEAN_COLOUR)

    @cached_property
    def _colour(self) -> np.ndarray:
        return cv2.blur(self.features[..., :3], (3, 3))

    def pooled(self, plane: np.ndarray) -> np.ndarray:
        """The mean over nearby pixels of like brightness: a guided filter (He et al., 2010)."""
        mean, (guide_mean, guide_variance) = _mean(plane), self._statistics
        slope = (_mean(plane * self._guide) - mean * guide_mean) / guide_variance
        return _mean(slope) * self._guide + _mean(mean - slope * guide_mean)

    @cached_property
    def _statistics(self) -> tuple[np.ndarray, np.ndarray]:
        mean = _mean(self._guide)
        return mean, _mean(self._guide**2) - mean**2 + GUIDE_FLOOR


def gaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How unlike two maps of features are at each pixel: uint8 (H, W)."""
    red, green, blue, detail = cv2.split(cv2.absdiff(first, second))
    total = cv2.addWeighted(cv2.add(red, green), 0.5, cv2.add(blue, detail), 0.5, 0)
    return cv2.threshold(total, WORST_GAP, 0, cv2.THRESH_TRUNC)[1]


def _mean(plane: np.ndarray) -> np.ndarray:
    return cv2.blur(plane, GUIDE_WINDOW)
