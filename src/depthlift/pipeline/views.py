"""Bringing photo and depth into one view, that of the photo or of the depth camera."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from depthlift.align.reproject import depth_to_photo, photo_to_depth
from depthlift.align.rig import Rig
from depthlift.core.errors import InputError
from depthlift.core.frame import Frame, grey_photo
from depthlift.core.holes import large_holes
from depthlift.core.resample import Size, resize_mask, resize_smoothly, scaled, size_of
from depthlift.core.trust import ALIGNED, REALIGNED, UNGUIDED
from depthlift.runtime.engines import Inputs

# From this much parallax, in pixels, a warped photo has seams.
SEAM_PIXELS = 3


class NetworkView(NamedTuple):
    """A network's inputs, and their depth pixels that are readings or small holes."""

    inputs: Inputs
    fillable: np.ndarray


def photo_view(frame: Frame, rig: Rig, size: Size) -> NetworkView:
    if not rig.moves:
        return _shared_view(frame, size)
    depth, valid, fillable = depth_to_photo(rig, frame.depth, frame.valid)
    if not valid.any():
        raise InputError("by this calibration, none of the depth falls within the photo")
    return NetworkView(
        Inputs(resize_smoothly(frame.guide, size), depth, valid, _even(ALIGNED)), fillable
    )


def depth_view(
    frame: Frame, rig: Rig, size: Size, sharpened: Callable[[], np.ndarray]
) -> NetworkView:
    """The warp of the photo depends on depth, and is only as sharp as `sharpened()` is."""
    if not rig.moves:
        return _shared_view(frame, size)
    depth, valid = frame.depth, frame.valid
    trust = ALIGNED if _parallax(rig, depth[valid]) * max(size) < SEAM_PIXELS else REALIGNED
    photo_size = scaled(size_of(frame.guide), size[0] / frame.guide.shape[1])
    photo, shows = photo_to_depth(rig, resize_smoothly(frame.guide, photo_size), sharpened())
    trusts = np.where(resize_mask(shows, size_of(depth)), np.float32(trust), np.float32(UNGUIDED))
    return NetworkView(Inputs(photo, depth, valid, trusts), ~large_holes(valid))


def unguided(depth: np.ndarray, valid: np.ndarray, size: Size) -> Inputs:
    return Inputs(grey_photo(size), depth, valid, _even(UNGUIDED))


def _shared_view(frame: Frame, size: Size) -> NetworkView:
    inputs = Inputs(resize_smoothly(frame.guide, size), frame.depth, frame.valid, _even(ALIGNED))
    return NetworkView(inputs, ~large_holes(frame.valid))


def _even(trust: float) -> np.ndarray:
    return np.full((1, 1), trust, np.float32)


def _parallax(rig: Rig, depth: np.ndarray) -> float:
    """How far apart the nearest and farthest things land, as a share of the longer side."""
    extremes = np.percentile(depth, [[2, 98]]).astype(np.float32)
    places, _ = rig.to_photo(np.zeros((1, 2), np.complex64), extremes)
    return abs(places[0, 0] - places[0, 1])
