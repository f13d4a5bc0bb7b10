"""How far a prediction is from the truth."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from depthlift.core.tolerances import SAME_SURFACE

BORDER = 6
EDGE_REACH = 3
FLYING_REACH = 2


class Scores(NamedTuple):
    """Errors in the data set's unit, and the share of flying pixels. With no edge, NaN."""

    rmse: float
    mae: float
    edge_rmse: float
    flying: float


def score(
    prediction: np.ndarray, truth: np.ndarray, known: np.ndarray, factor: float = 1
) -> Scores:
    """Over the `known` pixels inside the border. `truth` is finite everywhere; all are (H, W)."""
    scored = np.zeros_like(known)
    scored[BORDER:-BORDER, BORDER:-BORDER] = known[BORDER:-BORDER, BORDER:-BORDER]
    error = np.abs(prediction.astype(np.float64) - truth) * factor
    return Scores(
        rmse=math.sqrt(_mean(error[scored] ** 2)),
        mae=_mean(error[scored]),
        edge_rmse=math.sqrt(_mean(error[scored & near_edges(truth)] ** 2)),
        flying=_mean(flying_pixels(prediction, truth)[scored]),
    )


def near_edges(truth: np.ndarray) -> np.ndarray:
    """Within 3 px of either side of a step of more than 3% between neighbours."""
    edges = np.zeros(truth.shape, np.uint8)
    for depth, marks in ((truth, edges), (truth.T, edges.T)):
        below, above = depth[1:], depth[:-1]
        nearer = np.minimum(below, above)
        step = np.abs(below - above) > SAME_SURFACE * nearer
        marks[1:] |= step
        marks[:-1] |= step
    return cv2.dilate(edges, np.ones((2 * EDGE_REACH + 1,) * 2, np.uint8)).view(bool)


def flying_pixels(prediction: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """More than 3% from every true depth within 2 px."""
    around = np.lib.stride_tricks.sliding_window_view(
        np.pad(truth, FLYING_REACH, "edge"), truth.shape
    )
    flying = np.ones(truth.shape, bool)
    for row, column in np.ndindex(around.shape[:2]):
        neighbour = around[row, column]
        flying &= np.abs(prediction - neighbour) > SAME_SURFACE * neighbour
    return flying


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if values.size else math.nan
