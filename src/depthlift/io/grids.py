"""Bringing a depth map onto a grid that covers the photo."""

import numpy as np

from depthlift.core.errors import InputError
from depthlift.core.options import AspectFit
from depthlift.core.resample import (
    Size,
    resize_nearest,
    resize_smoothly,
    same_shape,
    scaled,
    size_of,
)

MOST_REFINEMENT, GOOD_FIT = 8, 0.005


def fit_to_photo(depth: np.ndarray, photo: Size, fit: AspectFit) -> np.ndarray:
    """For the depth, or any map of its size."""
    width, height = size = size_of(depth)
    sizes = f"the photo is {photo[0]}x{photo[1]} and the depth map {width}x{height}"
    if same_shape(photo, size):
        return depth
    if (photo[0] - photo[1]) * (width - height) < 0:
        raise InputError(
            f"{sizes}, so one lies on its side: use `depth_orientation='turn-left'` or 'turn-right'"
        )
    wanted = scaled(photo, max(size) / max(photo))
    match fit:
        case "stretch":
            return resize_nearest(depth, wanted)
        case "centre":
            return _inside(depth, photo) if width == height else _centred(depth, wanted)
    raise InputError(
        f"{sizes}, so their aspect ratios differ: give `calibration`, "
        "or `fit='centre'` if one view is the middle band of the other"
    )


def _inside(zones: np.ndarray, photo: Size) -> np.ndarray:
    """A square view spans the photo's shorter side. It is refined until its margins are whole."""
    factors = np.arange(1, MOST_REFINEMENT + 1)
    sides = factors * len(zones)
    margins = sides * (max(photo) / min(photo) - 1) / 2
    misfits = np.maximum(np.abs(margins - margins.round()) / sides, GOOD_FIT)
    side = int(sides[misfits.argmin()])
    fine = resize_nearest(zones, (side, side))
    if zones.dtype.kind == "f" and side > len(zones):
        planes = zones, (zones != 0).astype(zones.dtype)
        total, cover = (resize_smoothly(plane, (side, side)) for plane in planes)
        fine = np.where(fine != 0, total / np.maximum(cover, 1e-6), 0)
    return _centred(fine, scaled(photo, side / min(photo)))


def _centred(plane: np.ndarray, size: Size) -> np.ndarray:
    """Cropped, or padded with zeros, equally on both sides."""
    padded = np.pad(
        plane, [(max(0, b - a + 1) // 2,) * 2 for a, b in zip(plane.shape, size[::-1], strict=True)]
    )
    left, top = np.subtract(size_of(padded), size) // 2
    return padded[top : top + size[1], left : left + size[0]]
