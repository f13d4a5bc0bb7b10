"""A rule of thumb for the confidence of models that predict none."""

import cv2
import numpy as np

from depthlift.core.holes import fill_from_nearest
from depthlift.core.resample import Size, resize_smoothly
from depthlift.core.tolerances import CONFIDENT_ERROR

# The mean error, as a share of the depth's range over 3x3 coarse pixels.
ERROR_PER_RANGE = 0.05
HOLE_CONFIDENCE = 0.5


def confidence_from_relief(depth: np.ndarray, valid: np.ndarray, size: Size) -> np.ndarray:
    """The chance of an error under 1%, if errors are exponential and grow with the local range."""
    depth = fill_from_nearest(depth, valid)
    relief = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    tolerance = CONFIDENT_ERROR * np.abs(depth, dtype=np.float64)
    chance = -np.expm1(-tolerance / (ERROR_PER_RANGE * relief.astype(np.float64) + 1e-100))
    return resize_smoothly((chance * np.where(valid, 1, HOLE_CONFIDENCE)).astype(np.float32), size)
