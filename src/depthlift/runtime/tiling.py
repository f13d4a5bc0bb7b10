"""Running a network on a large image in overlapping bands, so that memory stays bounded."""

import math
from itertools import pairwise

import cv2
import numpy as np

from depthlift.core.holes import fill_from_nearest
from depthlift.core.resample import resize_nearest, size_of
from depthlift.runtime.engines import Engine, Estimate, Inputs

WHOLE_PIXELS, BAND_PIXELS = 3_200_000, 1_500_000
# A network that works at a smaller size can take bands up to this many times larger.
MAX_GROWTH = 3
# In working rows: the context beyond a cut, half the blend across it, and the network's own grid.
MARGIN, BLEND, GRID = 96, 24, 32


def run_tiled(engine: Engine, inputs: Inputs, shrink: float = 1) -> Estimate:
    """The network works at the photo's size over `shrink`."""
    width, height = size_of(inputs.photo)
    band = BAND_PIXELS * min(shrink**2, MAX_GROWTH)
    count = min(math.ceil(width * height / band), int(height / (3 * MARGIN * shrink)))
    if width * height <= WHOLE_PIXELS or count < 2:
        return engine(inputs)
    ratio = height / len(inputs.depth)
    depth, valid = _anchored(inputs.depth, inputs.valid, MARGIN * shrink / ratio)
    trust = resize_nearest(inputs.trust, size_of(depth))

    totals = np.zeros((2, height, width), np.float32)
    for start, end in pairwise(np.linspace(0, height, count + 1)):
        top, bottom = (
            _shared_row(cut, outward, height, ratio, GRID * shrink)
            for cut, outward in ((start, -1), (end, 1))
        )
        rows = slice(round(top / ratio), round(bottom / ratio))
        found = engine(Inputs(inputs.photo[top:bottom], depth[rows], valid[rows], trust[rows]))
        centres = np.arange(top, bottom, dtype=np.float32)[:, None] + 0.5
        weight = _past(centres, start, height, shrink) - _past(centres, end, height, shrink)
        for total, part in zip(totals, found, strict=True):
            total[top:bottom] += part * weight
    return Estimate(totals[0], np.minimum(totals[1], 1, out=totals[1]))


def _shared_row(cut: float, outward: int, height: int, ratio: float, grid: float) -> int:
    """A photo row on the network's grid, a margin past the cut, where a depth row starts too."""
    steps = round(cut / grid) + outward * (MARGIN // GRID + np.arange(15))
    rows = np.rint(steps * grid).clip(0, height)
    misfit = np.abs(rows - np.rint(rows / ratio) * ratio)
    return int(rows[np.argmin(np.maximum(misfit, 0.1))])


def _past(rows: np.ndarray, cut: float, height: int, shrink: float) -> np.ndarray:
    """Rises from 0 to 1 across a cut. The image's own ends are not blended."""
    blend = BLEND * shrink if 0 < cut < height else 0.25
    return ((rows - np.float32(cut)) / (2 * blend) + 0.5).clip(0, 1)


def _anchored(depth: np.ndarray, valid: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Fills the depths of huge holes beforehand, where a band would see no reading at all."""
    if valid.all():
        return depth, valid
    remote = cv2.distanceTransform((~valid).view(np.uint8), cv2.DIST_L2, 5) > reach
    return np.where(remote, fill_from_nearest(depth, valid), depth), valid | remote
