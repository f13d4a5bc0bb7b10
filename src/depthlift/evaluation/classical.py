"""The fills that users would write instead. Each takes a photo, and depth with holes as 0."""

from collections.abc import Callable

import cv2
import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.linalg import solveh_banded
from scipy.ndimage import distance_transform_edt

from depthlift.core.resample import resize_mask, resize_nearest, size_of

SMOOTHNESS, COLOUR_SCALE, PASSES = 30.0, 8.0, 3
# Far from any reading, the smoother falls back on the nearest.
HOLE_WEIGHT = 1e-4


def nearest_reading(photo: np.ndarray, depth: np.ndarray) -> np.ndarray:
    return resize_nearest(_plugged(depth), size_of(photo))


def triangulation(photo: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Of inverse depth, which is linear across a plane."""
    read, inverse = depth > 0, 1 / _plugged(depth)
    corners = read & cv2.dilate((~read).view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    places = np.argwhere(corners)
    if len(places) > 2 and np.linalg.matrix_rank(places - places[0]) == 2:
        spanned = LinearNDInterpolator(places, inverse[corners])(np.argwhere(~read))
        inverse[~read] = np.where(np.isfinite(spanned), spanned, inverse[~read])
    return 1 / cv2.resize(inverse, size_of(photo), interpolation=cv2.INTER_LINEAR)


def global_smoother(photo: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """The fast global smoother (Min et al., 2014) on inverse depth, with OpenCV's schedule."""
    weight = resize_mask(depth > 0, size_of(photo)) + HOLE_WEIGHT
    planes, guide = np.dstack([weight, weight / nearest_reading(photo, depth)]), photo.astype(float)
    for done in range(PASSES):
        for _ in "rows", "columns":
            planes = _smoothed_rows(planes, guide, SMOOTHNESS / 4**done)
            planes, guide = planes.swapaxes(0, 1), guide.swapaxes(0, 1)
    return planes[..., 0] / planes[..., 1]


FILLS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "nearest reading": nearest_reading,
    "triangulation": triangulation,
    "global smoother": global_smoother,
}


def _plugged(depth: np.ndarray) -> np.ndarray:
    """By exact distance, which OpenCV's labelled transform only approximates."""
    rows, columns = distance_transform_edt(depth == 0, return_distances=False, return_indices=True)
    return depth[rows, columns]


def _smoothed_rows(planes: np.ndarray, guide: np.ndarray, smoothness: float) -> np.ndarray:
    """All rows are one tridiagonal system, with no tie from the end of one to the next."""
    ties = smoothness * np.exp(-np.linalg.norm(np.diff(guide, axis=1), axis=2) / COLOUR_SCALE)
    to_left = np.pad(ties, ((0, 0), (1, 0))).ravel()
    bands = np.stack([-to_left, 1 + to_left + np.roll(to_left, -1)])
    return solveh_banded(bands, planes.reshape(-1, planes.shape[2])).reshape(planes.shape)
