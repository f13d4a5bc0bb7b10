"""Averaging a still camera's frames over time, so that their noise does not shake the edges."""

from dataclasses import replace

import cv2
import numpy as np

from depthlift.core.frame import Frame
from depthlift.core.tolerances import SAME_SURFACE

MEMORY = 0.6
# Readings have moved if their mean over a window changes by more than this share of the depth
# and, in the smaller windows, by more than this many times what noise changes it by.
MOVED, NOISE_MARGIN = 0.002, 4
SMALL_WINDOWS, WINDOW = ((1, 1), (3, 3)), (9, 9)
STILL_SHARE = 0.6
NOISE_LEVELS = 10


class Steadier:
    """Nothing lags by more than `MEMORY * MOVED`, unless it is so small that the noise hides its
    motion. A moving view is left as it is."""

    def __init__(self) -> None:
        self._depth = self._photo = np.empty(0)

    def __call__(self, frame: Frame) -> Frame:
        if frame.photo is None:
            return frame
        alike = (self._depth.shape, self._photo.shape) == (frame.depth.shape, frame.guide.shape)
        if alike and (depth := _averaged_depth(self._depth, frame.depth)) is not None:
            frame = replace(frame, depth=depth, photo=_averaged_photo(self._photo, frame.guide))
            self._photo = frame.guide
        else:
            # An SDK may reuse the photo's buffer for its next frame.
            self._photo = frame.guide.copy()
        self._depth = frame.depth
        return frame


def _averaged_depth(last: np.ndarray, depth: np.ndarray) -> np.ndarray | None:
    """None if the view has moved. Holes are 0, and stay holes."""
    change, scale = last - depth, np.abs(depth)
    still = np.abs(change) < SAME_SURFACE * scale
    change *= still
    shares = np.divide(change, scale, out=np.zeros_like(change), where=still)
    for window in SMALL_WINDOWS:
        means = np.abs(cv2.blur(shares, window))
        sampled = means[::4, ::4][still[::4, ::4]]
        noise = np.median(sampled) if len(sampled) else 0
        still &= means < max(MOVED, NOISE_MARGIN * noise)
    still &= np.abs(cv2.blur(shares, WINDOW)) < MOVED
    if np.count_nonzero(still) <= STILL_SHARE * np.count_nonzero(scale > 0):
        return None
    return depth + MEMORY * change * still


def _averaged_photo(last: np.ndarray, photo: np.ndarray) -> np.ndarray:
    changed = cv2.threshold(cv2.absdiff(last, photo), NOISE_LEVELS, 1, cv2.THRESH_BINARY)[1]
    return cv2.copyTo(photo, changed, cv2.addWeighted(last, MEMORY, photo, 1 - MEMORY, 0))
