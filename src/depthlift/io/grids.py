"""Bringing a depth map onto a grid that covers the photo, with a reading in most cells."""

import cv2
import numpy as np

from depthlift.core.errors import InputError
from depthlift.core.options import AspectFit
from depthlift.core.resample import Size, resize_mask, same_shape, scaled, size_of

# The share of a reading's 3x3 neighbourhood that holds readings. A scan line has a third.
SPARSE_BELOW, DENSE_FROM = 0.4, 0.75
CELLS = (2, 3, 4, 6, 8, 12, 16, 24, 30)
SAME_SURFACE = 0.05

Readings = tuple[np.ndarray, np.ndarray]


def fit_to_photo(depth: np.ndarray, valid: np.ndarray, photo: Size, fit: AspectFit) -> Readings:
    width, height = size = size_of(depth)
    sizes = f"the photo is {photo[0]}x{photo[1]} and the depth map {width}x{height}"
    if max(photo) < max(size):
        raise InputError(f"{sizes}, which is larger: are they swapped? The photo comes first")
    if same_shape(photo, size):
        return depth, valid
    if (photo[0] - photo[1]) * (width - height) < 0:
        raise InputError(
            f"{sizes}, so one lies on its side: use --depth-orientation turn-left or turn-right"
        )
    wanted = scaled(photo, max(size) / max(photo))
    match fit:
        case "stretch":
            stretched = cv2.resize(depth, wanted, interpolation=cv2.INTER_NEAREST_EXACT)
            return stretched, resize_mask(valid, wanted)
        case "centre":
            return _centred(depth, wanted), _centred(valid, wanted)
    raise InputError(
        f"{sizes}, so their aspect ratios differ: give --calibration, "
        "or --fit centre if one view is the middle band of the other"
    )


def gather_sparse(
    depth: np.ndarray, valid: np.ndarray, photo: Size, toward_camera: int
) -> Readings:
    """Scattered points at the photo's size, as from LiDAR, become a coarser and denser map.

    A cell takes the mean of its nearest surface: what lies behind has leaked through the gaps.
    """
    if size_of(depth) != photo or not valid.any() or _density(valid) >= SPARSE_BELOW:
        return depth, valid
    rows, columns = np.nonzero(valid)
    for cell in CELLS:
        width, height = scaled(photo, 1 / cell)
        index = (2 * rows + 1) * height // (2 * photo[1]) * width
        index += (2 * columns + 1) * width // (2 * photo[0])
        filled = np.bincount(index, minlength=width * height).reshape(height, width) > 0
        if _density(filled) >= DENSE_FROM:
            break
    height_of = depth[valid] * toward_camera
    nearest = np.full(filled.size, -np.inf, np.float32)
    np.maximum.at(nearest, index, height_of)
    front = height_of + SAME_SURFACE * np.abs(height_of) >= nearest[index]
    total, count = (np.bincount(index, w, filled.size) for w in (front * depth[valid], front))
    return (total / np.maximum(count, 1)).astype(np.float32).reshape(filled.shape), filled


def _density(valid: np.ndarray) -> float:
    return float(cv2.blur(valid.astype(np.float32), (3, 3))[valid].mean())


def _centred(plane: np.ndarray, size: Size) -> np.ndarray:
    """Cropped, or padded with zeros, equally on both sides."""
    padded = np.pad(
        plane, [(max(0, b - a + 1) // 2,) * 2 for a, b in zip(plane.shape, size[::-1], strict=True)]
    )
    left, top = np.subtract(size_of(padded), size) // 2
    return padded[top : top + size[1], left : left + size[0]]
