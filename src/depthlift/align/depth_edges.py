"""Points along the steps of a depth map."""

from typing import NamedTuple

import cv2
import numpy as np

from depthlift.core.correction import from_pixels
from depthlift.core.holes import fill_from_nearest
from depthlift.core.ranges import close_gaps
from depthlift.core.resample import (
    Size,
    peak_offset,
    resize_mask,
    resize_smoothly,
    sample,
    size_of,
    with_longer_side,
)

SIDE = 320
MAX_POINTS = 1200
MIN_STEP, FULL_STEP = 0.008, 0.1
# In the window around a crisp point: how well slopes agree, and the share of readings.
CRISP_STEP, CRISP_WINDOW, CRISP_AGREEMENT, CRISP_COVER = 0.04, (17, 17), 0.8, 0.75
HOLE_WINDOW, GAP_WINDOW = np.ones((9, 9), np.uint8), np.ones((3, 3), np.uint8)


class Edges(NamedTuple):
    """One entry per point. Places and unit normals are complex; `depth` is the foreground's.
    A point is `crisp` on a high, smooth step with readings all round: no noise looks like that."""

    place: np.ndarray
    normal: np.ndarray
    depth: np.ndarray
    weight: np.ndarray
    crisp: np.ndarray


def find_edges(depth: np.ndarray, valid: np.ndarray, toward_camera: int) -> Edges:
    """`toward_camera` is -1 for depth, and 1 for disparity, which grows as things come closer."""
    size = with_longer_side(size_of(depth), SIDE)
    cell = SIDE / max(depth.shape)
    depth, reopen = close_gaps(depth, valid)
    unit = (np.abs(depth).max() or 1) * toward_camera
    height, usable = _without_holes(depth / unit, valid, size)
    smooth = cv2.resize(height, size, interpolation=cv2.INTER_CUBIC)
    smooth = cv2.GaussianBlur(smooth, (0, 0), max(1.0, 0.25 * cell))
    reach = max(3.0, 1.2 * cell)
    pixel, normal, step = _steps(smooth, usable, reach)
    if not len(step):
        return Edges(*np.empty((5, 0), bool))
    # Read from linear interpolation: bicubic overshoots just here.
    inside = pixel[:, None] + normal[:, None] * reach * np.array([0.5, 1])
    foreground = _sample_rows(resize_smoothly(height, size), inside).max(1)
    weight = np.sqrt(np.minimum(step, FULL_STEP))
    crisp = (step > CRISP_STEP) & _is_orderly(smooth, valid, pixel, normal)
    return Edges(from_pixels(pixel, size), normal, reopen(foreground * unit), weight, crisp)


def _is_orderly(
    height: np.ndarray, valid: np.ndarray, pixel: np.ndarray, normal: np.ndarray
) -> np.ndarray:
    """Whether the slopes around each point run its way, and rest on readings."""
    dx, dy = (slope / (np.abs(height) + 1e-3) for slope in _slopes(height))
    cover = resize_smoothly(valid.astype(np.float32), size_of(height))
    planes = cv2.merge([dx * dx - dy * dy, 2 * dx * dy, dx * dx + dy * dy, cover])
    across, slanted, energy, cover = _sample_rows(cv2.blur(planes, CRISP_WINDOW), pixel[None])[0].T
    agreement = ((across + 1j * slanted) / normal**2).real
    return (agreement > CRISP_AGREEMENT * energy) & (cover > CRISP_COVER)


def _slopes(height: np.ndarray) -> list[np.ndarray]:
    return [cv2.Sobel(height, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))]


def _steps(height: np.ndarray, usable: np.ndarray, reach: float) -> tuple[np.ndarray, ...]:
    """The place, uphill direction and relative height of the highest steps."""
    dx, dy = _slopes(height)
    # Not cv2.magnitude, whose rounding depends on where the arrays lie in memory.
    slope = np.sqrt(dx * dx + dy * dy)
    across, down = (cv2.dilate(slope, np.ones(shape, np.uint8)) for shape in ((1, 3), (3, 1)))
    is_crest = slope >= np.where(np.abs(dx) > np.abs(dy), across, down)
    crests = np.flatnonzero(is_crest & usable & (slope * reach > MIN_STEP * np.abs(height)))
    if not len(crests):
        return tuple(np.empty((3, 0)))
    at = np.unravel_index(crests[_greatest(slope.flat[crests], 8 * MAX_POINTS)], slope.shape)
    pixel, normal = at[1] + 1j * at[0], (dx[at] + 1j * dy[at]) / slope[at]

    offsets = np.array([-reach, -1, 0, 1, reach])
    behind, *peak, ahead = _sample_rows(slope, pixel[:, None] + normal[:, None] * offsets).T
    # A slanted floor is steep too; a step stands out from the slope on both its sides.
    step = (slope[at] - np.maximum(behind, ahead)) * reach / (np.abs(height[at]) + 1e-3)
    kept = _greatest(step, MAX_POINTS)
    kept = kept[step[kept] > MIN_STEP]
    return (pixel + normal * peak_offset(*peak))[kept], normal[kept], step[kept]


def _without_holes(height: np.ndarray, valid: np.ndarray, size: Size) -> tuple[np.ndarray, ...]:
    """The map, no larger than `size`; and, at `size`, where a reading is near enough to tell."""
    if size[0] < height.shape[1]:
        cover = resize_smoothly(valid.astype(np.float32), size)
        height, valid = resize_smoothly(height, size) / np.maximum(cover, 1e-6), cover > 0
    if valid.all():
        return height, resize_mask(valid, size)
    height = resize_smoothly(fill_from_nearest(height, valid), size)
    # Speckle and the gaps between scan lines are no shadows, and keep the nearest reading.
    known = resize_mask(cv2.morphologyEx(valid.astype(np.uint8), cv2.MORPH_CLOSE, GAP_WINDOW), size)
    # A hole beside a step is mostly the foreground's shadow, so it belongs to the background.
    height = np.where(known, height, cv2.erode(height, HOLE_WINDOW))
    return height, cv2.dilate(known.view(np.uint8), HOLE_WINDOW[1:-1, 1:-1]).view(bool)


def _greatest(values: np.ndarray, count: int) -> np.ndarray:
    """Their indices, in the original order."""
    if len(values) <= count:
        return np.arange(len(values))
    return np.sort(np.argpartition(-values, count)[:count])


def _sample_rows(image: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    return sample(image, pixels, border=cv2.BORDER_REPLICATE)
