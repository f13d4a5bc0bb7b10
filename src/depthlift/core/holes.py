"""Finding, sizing and plugging the holes of a depth map."""

import cv2
import numpy as np

from depthlift.core.resample import (
    Size,
    resize_mask,
    resize_nearest,
    resize_smoothly,
    scaled,
    size_of,
)

SMALL_HOLE_SHARE = 0.01
SMALL_HOLE_PIXELS = 2.0
# The share of a reading's 3x3 neighbourhood that holds readings. A scan line has a third.
SPARSE_BELOW, DENSE_FROM = 0.4, 0.75
CELL_GROWTH, FEWEST_CELLS = 1.4, 8


def measured(depth: np.ndarray) -> np.ndarray:
    """The pixels that hold a reading, for depth that comes without a mask."""
    return np.isfinite(depth) & (depth > 0)


def reciprocal(depth: np.ndarray) -> np.ndarray:
    """Holes stay 0."""
    return np.divide(1, depth, out=np.zeros_like(depth), where=depth > 0)


def fill_from_nearest(depth: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Gives every hole the depth of the nearest valid pixel."""
    if valid.all():
        return depth
    _, nearest = cv2.distanceTransformWithLabels(
        (~valid).astype(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return depth[valid][nearest - 1]


def thinned(depth: np.ndarray, valid: np.ndarray, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """A smaller map. Readings are picked and not blended, and no lone one is passed over."""
    covered = resize_smoothly(valid.astype(np.float32), size) > 0
    return np.where(covered, resize_nearest(fill_from_nearest(depth, valid), size), 0), covered


def is_sparse(valid: np.ndarray) -> bool:
    """Whether the readings are scattered points or scan lines, and not surfaces."""
    return not valid.all() and _density(valid) < SPARSE_BELOW


def large_holes(valid: np.ndarray) -> np.ndarray:
    """The whole of each hole that has a pixel out of reach of every valid one.

    Among sparse readings, holes are sized on the finest grid that the readings mostly fill.
    """
    if valid.all():
        return ~valid
    if not is_sparse(valid):
        return _out_of_reach(valid)
    cells, readings, cell = valid, valid.astype(np.float32), 2.0
    while _density(cells) < DENSE_FROM and max(valid.shape) / cell >= FEWEST_CELLS:
        cells = resize_smoothly(readings, scaled(size_of(valid), 1 / cell)) > 0
        cell *= CELL_GROWTH
    return resize_mask(_out_of_reach(cells), size_of(valid)) & ~valid


def _density(valid: np.ndarray) -> float:
    readings = valid.view(np.uint8)
    return cv2.mean(cv2.boxFilter(readings, -1, (3, 3), normalize=False), readings)[0] / 9


def _out_of_reach(valid: np.ndarray) -> np.ndarray:
    holes = (~valid).astype(np.uint8)
    reach = max(SMALL_HOLE_PIXELS, SMALL_HOLE_SHARE * max(valid.shape))
    distance = cv2.distanceTransform(holes, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    _, labels = cv2.connectedComponents(holes, connectivity=4)
    return np.isin(labels, np.unique(labels[distance > reach]), kind="table")
