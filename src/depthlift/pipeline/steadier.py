"""Averaging a still camera's depth over time, so that its noise does not shake the edges."""

import cv2
import numpy as np

MEMORY = 0.6
# As shares of the depth: a reading that changes by more has moved, and so has a window of them.
MOVED_PIXEL, MOVED_WINDOW, WINDOW = 0.03, 0.002, (9, 9)
STILL_SHARE = 0.6


class Steadier:
    """No surface lags by more than `MEMORY * MOVED_WINDOW`, and a moving view is left as it is."""

    def __init__(self) -> None:
        self._last = np.empty(0, np.float32)

    def __call__(self, depth: np.ndarray) -> np.ndarray:
        """Holes are 0, and stay holes."""
        last, self._last = self._last, depth
        if last.shape != depth.shape:
            return depth
        change, scale = last - depth, np.abs(depth)
        still = np.abs(change) < MOVED_PIXEL * scale
        change *= still
        still &= np.abs(cv2.blur(change, WINDOW)) < MOVED_WINDOW * scale
        if np.count_nonzero(still) > STILL_SHARE * np.count_nonzero(scale > 0):
            self._last = depth + MEMORY * change * still
        return self._last
