"""What the neighbours measured, in a frame's view. Depth is z in metres, at `camera`'s size."""

from collections.abc import Sequence

import cv2
import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.geometry import transform, warp, z_buffer
from depthlift.core.resample import sample
from depthlift.core.tolerances import SAME_SURFACE
from depthlift.scan.glimpse import Glimpse

# A moving thing is at least this wide, in pixels and as a share of the image.
MOVING_PIXELS, MOVING_SHARE = 3, 0.03


def opinions(
    camera: Camera, pose: np.ndarray, depth: np.ndarray, others: Sequence[Glimpse]
) -> np.ndarray:
    """(others, h, w): by what share each has its surface behind ours. NaN where it has none."""
    found = np.empty((len(others), *depth.shape), np.float32)
    for opinion, other in zip(found, others, strict=True):
        pixels, expected = warp(camera, other.camera, np.linalg.inv(other.pose) @ pose, depth)
        read = np.pad(np.where(other.depth > 0, other.depth, np.nan), 1, constant_values=np.nan)
        read = sample(read, pixels + (1 + 1j), border=cv2.BORDER_REPLICATE)
        opinion[:] = read / np.maximum(expected, 1e-9) - 1
    return found


def averaged(depth: np.ndarray, opinions: np.ndarray) -> np.ndarray:
    """With the neighbours that see the same surface. The others may see what has since moved."""
    weights = np.nan_to_num(1 - np.square(opinions / SAME_SURFACE)).clip(0) ** 2
    return depth * (1 + (weights * np.nan_to_num(opinions)).sum(0) / (1 + weights.sum(0)))


def moving(opinions: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Around readings that most neighbours see through. A mere rim of those is a fat edge."""
    through = np.count_nonzero(opinions > 3 * SAME_SURFACE, axis=0)
    agreeing = np.count_nonzero(np.abs(opinions) < SAME_SURFACE, axis=0)
    gone = (valid & (through > np.maximum(agreeing, 1))).view(np.uint8)
    side = max(MOVING_PIXELS, round(MOVING_SHARE * max(valid.shape)))
    core = cv2.erode(gone, np.ones((side, side), np.uint8))
    return cv2.dilate(core, np.ones((3 * side, 3 * side), np.uint8)).view(bool)


def seen_from(camera: Camera, pose: np.ndarray, other: Glimpse) -> np.ndarray:
    """The other's surfaces as a map of 1 / z, with 0 for none."""
    points = transform(np.linalg.inv(pose) @ other.pose, other.points[other.depth > 0])
    nearness = 1 / z_buffer(camera, points)
    return np.where(nearness > 0, nearness, cv2.dilate(nearness, np.ones((3, 3), np.uint8)))


def hunches(seen: np.ndarray) -> list[np.ndarray]:
    """Of several maps from `seen_from`, at each pixel: the nearest two, which a thin thing may be,
    the median, and the farthest."""
    ranked = np.sort(seen, 0)[::-1]
    last = np.count_nonzero(ranked, axis=0, keepdims=True).clip(1) - 1
    return [*ranked[:2], *(np.take_along_axis(ranked, rank, 0)[0] for rank in (last // 2, last))]
