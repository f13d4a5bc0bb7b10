"""What the neighbours measured, in a frame's view. Depth is z in metres, at `camera`'s size."""

from collections.abc import Sequence

import cv2
import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.geometry import transform, warp, z_buffer
from depthlift.core.holes import fill_from_nearest
from depthlift.core.resample import sample
from depthlift.core.tolerances import SAME_SURFACE
from depthlift.scan.glimpse import Glimpse

# A moving thing is at least this wide, in pixels and as a share of the image.
MOVING_PIXELS, MOVING_SHARE = 4, 0.03
# A slow thing partly covers its former place. So a neighbour who agrees has less than a full vote,
# and the thing goes on for this many times that width, as far as its depth stays within a share.
AGREEING_VOTE, MOVING_SPAN, ONE_THING = 0.3, 7, 0.09
# Neighbours have no say where depth changes by this share within 3x3 readings.
STEEPEST, CHANGE_WINDOW = 0.1, (5, 5)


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
    """With the neighbours that see the same surface. The others may see what has since moved.

    The change is kept smooth: the network would take a ragged one for a noisy sensor's.
    """
    weights = np.nan_to_num(1 - np.square(opinions / SAME_SURFACE)).clip(0) ** 2
    weights *= cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, _square(3)) < STEEPEST * depth
    change, weight = (
        cv2.blur(planes.sum(0), CHANGE_WINDOW)
        for planes in (weights * np.nan_to_num(opinions), weights)
    )
    return depth * (1 + change / (1 + weight))


def moving(depth: np.ndarray, opinions: np.ndarray) -> np.ndarray:
    """Around things that many neighbours see through. A mere rim of such readings is a fat edge.
    Holes in `depth` are 0."""
    through = np.count_nonzero(opinions > ONE_THING, axis=0)
    agreeing = np.count_nonzero(np.abs(opinions) < SAME_SURFACE, axis=0)
    gone = (depth > 0) & (through > np.maximum(AGREEING_VOTE * agreeing, 1))
    side = max(MOVING_PIXELS, round(MOVING_SHARE * max(depth.shape)))
    core = cv2.erode(gone.view(np.uint8), _square(side))
    if not core.any():
        return core.view(bool)
    alike = np.abs(depth / fill_from_nearest(depth, core.view(bool)) - 1) < ONE_THING
    return cv2.dilate(cv2.dilate(core, _square(MOVING_SPAN * side)) & alike, _square(side + 1)) > 0


def seen_from(camera: Camera, pose: np.ndarray, other: Glimpse) -> np.ndarray:
    """The other's surfaces as a map of 1 / z, with 0 for none."""
    points = transform(np.linalg.inv(pose) @ other.pose, other.points[other.depth > 0])
    nearness = 1 / z_buffer(camera, points)
    return np.where(nearness > 0, nearness, cv2.dilate(nearness, _square(3)))


def hunches(seen: np.ndarray) -> list[np.ndarray]:
    """Of several maps from `seen_from`, at each pixel: the nearest two, which a thin thing may be,
    the median, and the farthest."""
    ranked = np.sort(seen, 0)[::-1]
    last = np.count_nonzero(ranked, axis=0, keepdims=True).clip(1) - 1
    return [*ranked[:2], *(np.take_along_axis(ranked, rank, 0)[0] for rank in (last // 2, last))]


def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)
