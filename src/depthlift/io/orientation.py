"""Turning a photo and its maps the same way up."""

import numpy as np

from depthlift.core.errors import InputError

UPRIGHT = 1
# For each EXIF orientation: whether to transpose, then which axes to flip.
_TURNS = {
    2: (False, (1,)),
    3: (False, (0, 1)),
    4: (False, (0,)),
    5: (True, ()),
    6: (True, (1,)),
    7: (True, (0, 1)),
    8: (True, (0,)),
}


def turn_upright(image: np.ndarray, orientation: int | None) -> np.ndarray:
    if orientation not in _TURNS:
        return image
    transpose, flips = _TURNS[orientation]
    return np.ascontiguousarray(np.flip(image.swapaxes(0, 1) if transpose else image, flips))


def turn_back(image: np.ndarray, orientation: int | None) -> np.ndarray:
    """Undoes `turn_upright`. All but the two quarter turns are their own inverse."""
    return turn_upright(image, 14 - orientation if orientation in (6, 8) else orientation)


def untagged_depth_orientation(
    photo: np.ndarray, orientation: int | None, depth: np.ndarray
) -> int:
    """Depth with no tag is either upright or stored as the photo is; its shape must say which."""
    if orientation not in _TURNS:
        return UPRIGHT
    transpose, _ = _TURNS[orientation]
    agreement = (photo.shape[1] - photo.shape[0]) * (depth.shape[1] - depth.shape[0])
    if not transpose or agreement == 0:
        raise InputError(
            f"the photo has EXIF orientation {orientation}, and nothing says whether the depth is "
            "turned likewise: settle it with --depth-orientation as-photo or upright"
        )
    return orientation if agreement > 0 else UPRIGHT
