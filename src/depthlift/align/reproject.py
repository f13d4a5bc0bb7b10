"""Moving depth into the photo's view, and the photo into the depth camera's."""

import cv2
import numpy as np

from depthlift.align.rig import Rig
from depthlift.align.splat import splat
from depthlift.core.correction import to_pixels
from depthlift.core.holes import fill_from_nearest
from depthlift.core.resample import sample, size_of

OUTLINE_MARGIN = 3


def depth_to_photo(
    rig: Rig, depth: np.ndarray, valid: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Depth as the photo's camera sees it, its validity, and where it may be filled.

    Near surfaces hide far ones; what they hid from the depth camera is a hole.
    """
    size = rig.grid_size(size_of(depth))
    places, moved = rig.map_to_photo(fill_from_nearest(depth, valid))
    farness, landed, fillable = splat(
        to_pixels(places, size), moved * -rig.unit.toward_camera, valid, size
    )
    return farness * -rig.unit.toward_camera, landed, fillable


def photo_to_depth(rig: Rig, photo: np.ndarray, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The photo in the view, and at the size, of `depth`, which has no holes; and where it shows.

    Each object is moved together with a margin of its background, so that its outline survives.
    """
    nearest = cv2.dilate if rig.unit.toward_camera > 0 else cv2.erode
    places, _ = rig.map_to_photo(nearest(depth, np.ones((2 * OUTLINE_MARGIN + 1,) * 2, np.uint8)))
    pixels = to_pixels(places, size_of(photo))
    warped = sample(photo, pixels, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    return warped, sample(np.ones(photo.shape[:2], np.uint8), pixels, cv2.INTER_NEAREST).view(bool)
