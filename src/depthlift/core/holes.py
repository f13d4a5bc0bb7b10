"""Finding, sizing and plugging the holes of a depth map."""

import cv2
import numpy as np

SMALL_HOLE_SHARE = 0.01
SMALL_HOLE_PIXELS = 2.0


def measured(depth: np.ndarray) -> np.ndarray:
    """The pixels that hold a reading, for depth that comes without a mask."""
    return np.isfinite(depth) & (depth > 0)


def fill_from_nearest(depth: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Gives every hole the depth of the nearest valid pixel."""
    if valid.all():
        return depth
    _, nearest = cv2.distanceTransformWithLabels(
        (~valid).astype(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return depth[valid][nearest - 1]


def large_holes(valid: np.ndarray) -> np.ndarray:
    """The whole of each hole that has a pixel out of reach of every valid one."""
    if valid.all():
        return ~valid
    holes = (~valid).astype(np.uint8)
    reach = max(SMALL_HOLE_PIXELS, SMALL_HOLE_SHARE * max(valid.shape))
    distance = cv2.distanceTransform(holes, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    _, labels = cv2.connectedComponents(holes, connectivity=4)
    return np.isin(labels, np.unique(labels[distance > reach]), kind="table")
