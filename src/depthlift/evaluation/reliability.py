"""Whether a result can be relied on: its confidence, its metric accuracy and its steadiness."""

from collections.abc import Sequence

import cv2
import numpy as np

from depthlift.core.tolerances import CONFIDENT_ERROR, SAME_SURFACE

BINS, CUTS = 15, 50
# Depth is smooth where a window this wide holds one surface.
SMOOTH_WINDOW = 33


def calibration_error(confidence: np.ndarray, error: np.ndarray) -> float:
    """The mean gap between confidence and the share of pixels that are right, over equal bins.

    `error` is a share of the true depth. Both are flat.
    """
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    gaps = np.bincount(bins, confidence - (error < CONFIDENT_ERROR))
    return float(np.abs(gaps).sum() / len(bins))


def sparsification_error(doubt: np.ndarray, error: np.ndarray) -> float:
    """The mean error left as the most doubted pixels are dropped, above the least possible."""
    kept = np.linspace(len(error), 0, CUTS, endpoint=False).astype(int)
    ranked, ideal = (np.cumsum(e, dtype=float) for e in (error[np.argsort(doubt)], np.sort(error)))
    return float(((ranked - ideal)[kept - 1] / kept).mean())


def slope(depth: np.ndarray) -> np.ndarray:
    """The gradient's length as a share of the depth: the doubt that needs no network."""
    return np.hypot(*np.gradient(depth)) / depth


def surface_shift(result: np.ndarray, given: np.ndarray, known: np.ndarray) -> float:
    """How far patches of smooth surface moved from where `given` has them, as a share of depth.

    A patch's pixels are averaged first, because removing noise is no shift. All are (H, W).
    """
    window = np.ones((SMOOTH_WINDOW,) * 2, np.uint8)
    relief = cv2.morphologyEx(cv2.blur(given, (5, 5)), cv2.MORPH_GRADIENT, window)
    smooth = (relief < SAME_SURFACE * given) & cv2.erode(known.view(np.uint8), window).view(bool)
    moved = cv2.blur(np.where(known, result / given - 1, 0), window.shape)
    return float(np.abs(moved[smooth]).mean()) if smooth.any() else np.nan


def flicker(frames: Sequence[np.ndarray]) -> float:
    """The RMS change from each frame of a still scene to the next, as a share of depth."""
    return float(np.sqrt(np.mean(np.square(np.diff(frames, axis=0) / np.mean(frames, 0)))))


def roughness(depth: np.ndarray) -> float:
    """The RMS distance from the best plane, on which 1 / depth is linear in the pixel's place."""
    places = np.c_[np.indices(depth.shape).reshape(2, -1).T, np.ones(depth.size)]
    plane = places @ np.linalg.lstsq(places, 1 / depth.ravel().astype(float))[0]
    return float(np.sqrt(np.mean(np.square(depth.ravel() - 1 / plane))))
