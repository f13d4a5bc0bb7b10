"""Telling a true correction from one that lands on other edges, such as a monitor's screen."""

import numpy as np

from depthlift.align.photo_edges import EdgeField
from depthlift.align.refine import mean_support, support
from depthlift.align.search import Points
from depthlift.core.correction import Correction

# Widths of a rim, as shares of the longer side, and how much of the support one must explain.
INSETS, INSET_SHARE = np.arange(0, 0.08, 0.002), 0.85
LAYERS = 5
# A correction that enlarges by more than this lands on nothing inside the outlines.
ENLARGING = 1.1
# Points are on one line within this angle, in radians, and this share of the longer side.
LINE_ANGLE, LINE_WIDTH = 0.25, 0.02
# More are asked of a correction that shrinks, since it has more places to land on.
LEAST_LINES = 5
# So many lines do not all find an inset, unless the correction shrinks them into one.
MANY_LINES, BARELY_SHRINKING = 10, 0.98


def may_be_a_lookalike(
    found: Correction, held: Correction, points: Points, photo: EdgeField
) -> bool:
    points = points.thinned()
    zoom = abs((1 + found.warp) / (1 + held.warp))
    lines = _supporting_lines(found, points, photo)
    if lines < LEAST_LINES / min(zoom, 1) ** 2:
        return True
    if lines > MANY_LINES and zoom > BARELY_SHRINKING:
        return False
    return zoom < ENLARGING and _is_an_inset(found, held, points, photo)


def may_be_in_place(found: Correction, held: Correction, points: Points, photo: EdgeField) -> bool:
    """For outlines that the photo does not show: they have a rim, or are too few to judge by."""
    points = points.thinned()
    return _lines(points, points.weight) < LEAST_LINES or _is_an_inset(found, held, points, photo)


def _supporting_lines(correction: Correction, points: Points, photo: EdgeField) -> float:
    """Six numbers can put any four lines on any others like them."""
    points = points.moved(correction)
    backing = photo.support(points.place[:, None], points.normal)[:, 0].clip(0)
    return _lines(points, points.weight * backing)


def _lines(points: Points, weight: np.ndarray) -> float:
    """Their effective number."""
    angle = np.angle(points.normal[:, None] / points.normal)
    gap = ((points.place[:, None] - points.place) / points.normal).real
    together = np.exp(-((angle / LINE_ANGLE) ** 2) - (gap / LINE_WIDTH) ** 2)
    return float(weight.sum() ** 2 / (np.einsum("p,pq,q", weight, together, weight) + 1e-12))


def _is_an_inset(found: Correction, held: Correction, points: Points, photo: EdgeField) -> bool:
    """Whether one step inward, for each layer of depth, explains the edges as well as `found`."""
    middle, span = points.nearness_range()
    layer = np.rint(((points.nearness - middle) / span).clip(-0.5, 0.5) * (LAYERS - 1))
    layers = [points.chosen(layer == number) for number in np.unique(layer)]
    explained = [mean_support(held, p, photo, p.normal[:, None] * INSETS).max() for p in layers]
    mean = np.average(explained, weights=[p.weight.sum() for p in layers])
    return bool(mean > INSET_SHARE * support(found, points, photo))
