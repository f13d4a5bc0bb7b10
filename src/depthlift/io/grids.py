"""Bringing a depth map onto a grid that covers the photo."""

import numpy as np

from depthlift.core.errors import InputError
from depthlift.core.options import AspectFit
from depthlift.core.resample import Size, resize_nearest, same_shape, scaled, size_of


def fit_to_photo(depth: np.ndarray, photo: Size, fit: AspectFit) -> np.ndarray:
    """For the depth, or any map of its size."""
    width, height = size = size_of(depth)
    sizes = f"the photo is {photo[0]}x{photo[1]} and the depth map {width}x{height}"
    if max(photo) < max(size):
        raise InputError(f"{sizes}, which is larger: are they swapped? The photo comes first")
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
            return _centred(depth, wanted)
    raise InputError(
        f"{sizes}, so their aspect ratios differ: give `calibration`, "
        "or `fit='centre'` if one view is the middle band of the other"
    )


def _centred(plane: np.ndarray, size: Size) -> np.ndarray:
    """Cropped, or padded with zeros, equally on both sides."""
    padded = np.pad(
        plane, [(max(0, b - a + 1) // 2,) * 2 for a, b in zip(plane.shape, size[::-1], strict=True)]
    )
    left, top = np.subtract(size_of(padded), size) // 2
    return padded[top : top + size[1], left : left + size[0]]
