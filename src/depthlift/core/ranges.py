"""Bringing any depth into the range in which ratios of depths mean something, and back."""

from collections.abc import Callable, Iterator

import numpy as np

from depthlift.core.options import Kind

# Where no reading lies within this factor, whatever is beyond is only "far".
WIDEST_GAP = 4.0
# A sky lies beyond a gap of this factor. With less than this share on either side, it is outliers.
SKY_GAP, SKY_SHARE = 10.0, 0.02
# Disparity is raised until its least value is this share of its greatest.
LEAST_DISPARITY = 0.1

Restore = Callable[[np.ndarray], np.ndarray]


def as_distances(depth: np.ndarray, valid: np.ndarray, kind: Kind) -> tuple[np.ndarray, Restore]:
    """Values that grow with distance and have no wide gap, and the way back for a result."""
    if kind != "disparity":
        return close_gaps(depth, valid)
    readings = depth[valid]
    greatest = np.abs(readings).max() or np.float32(1)
    offset = max(np.float32(0), LEAST_DISPARITY * greatest - readings.min())
    distances = np.divide(greatest, depth + offset, out=np.zeros_like(depth), where=valid)
    return distances, lambda found: greatest / found - offset


def close_gaps(depth: np.ndarray, valid: np.ndarray) -> tuple[np.ndarray, Restore]:
    """Pulls in a sky, so that its value has no say in what happens to nearer things."""
    gap = next(_gaps(depth[valid & (depth > 0)]), None)
    if gap is None:
        return depth, lambda found: found
    near, far = gap
    pulled_to, middle = WIDEST_GAP * near, WIDEST_GAP**0.5 * near
    closed, restore = close_gaps(np.where(depth > near, depth / far * pulled_to, depth), valid)

    def reopen(found: np.ndarray) -> np.ndarray:
        found = restore(found)
        return np.where(found > middle, found / pulled_to * far, found)

    return closed, reopen


def horizon(depth: np.ndarray, valid: np.ndarray) -> np.float32 | None:
    """A depth between the scene and its sky, if it has one."""
    readings = depth[valid & (depth > 0)]
    for near, far in _gaps(readings):
        if far / SKY_GAP > near and SKY_SHARE < np.mean(readings > near) < 1 - SKY_SHARE:
            return np.sqrt(near) * np.sqrt(far)
    return None


def _gaps(readings: np.ndarray) -> Iterator[tuple[np.float32, np.float32]]:
    """The readings on either side of each gap that is too wide. It spans a whole octave."""
    if not len(readings) or readings.max() / WIDEST_GAP <= readings.min():
        return
    octaves = readings.view(np.int32) >> 23
    taken = np.flatnonzero(np.bincount(octaves))
    for octave in taken[:-1][np.diff(taken) > 1]:
        near, far = readings[octaves <= octave].max(), readings[octaves > octave].min()
        if far / WIDEST_GAP > near:
            yield near, far
