"""Bringing photo and depth into one view, that of the photo or of the depth camera."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from depthlift.align.reproject import depth_to_photo, photo_to_depth
from depthlift.align.rig import Rig
from depthlift.core.errors import InputError
from depthlift.core.frame import Frame
from depthlift.core.holes import large_holes
from depthlift.core.resample import Size, resize_mask, resize_smoothly, scaled, size_of
from depthlift.core.trust import ALIGNED, REALIGNED, UNGUIDED
from depthlift.runtime.engines import Inputs

GREY = 128
# From this much parallax, in pixels, a warped photo has seams.
SEAM_PIXELS = 3


class View(NamedTuple):
    """A network's inputs, and their depth pixels that are readings or small holes."""

    inputs: Inputs
    fillable: np.ndarray


def photo_view(frame: Frame, rig: Rig, size: Size) -> View:
    if not rig.moves:
        return _shared_view(frame, size)
    depth, valid, fillable = depth_to_photo(rig, frame.depth, frame.valid)
    if not valid.any():
        raise InputError("by this calibration, none of the depth falls within the photo")
    return View(Inputs(resize_smoothly(frame.photo, size), depth, valid, _even(ALIGNED)), fillable)


def depth_view(frame: Frame, rig: Rig, size: Size, sharpened: Callable[[], np.ndarray]) -> View:
    """The warp of the photo depends on depth, and is only as sharp as `sharpened()` is."""
    if not rig.moves:
        return _shared_view(frame, size)
    depth, valid = frame.depth, frame.valid
    trust = ALIGNED if _parallax(rig, depth[valid]) * max(size) < SEAM_PIXELS else REALIGNED
    photo_size = scaled(size_of(frame.photo), size[0] / frame.photo.shape[1])
    photo, shows = photo_to_depth(rig, resize_smoothly(frame.photo, photo_size), sharpened())
    trusts = np.where(resize_mask(shows, size_of(depth)), np.float32(trust), np.float32(UNGUIDED))
    return View(Inputs(photo, depth, valid, trusts), ~large_holes(valid))


def unguided(depth: np.ndarray, valid: np.ndarray, size: Size) -> Inputs:
    return Inputs(np.full((size[1], size[0], 3), GREY, np.uint8), depth, valid, _even(UNGUIDED))


def _shared_view(frame: Frame, size: Size) -> View:
    inputs = Inputs(resize_smoothly(frame.photo, size), frame.depth, frame.valid, _even(ALIGNED))
    return View(inputs, ~large_holes(frame.valid))


def _even(trust: float) -> np.ndarray:
    return np.full((1, 1), trust, np.float32)


def _parallax(rig: Rig, depth: np.ndarray) -> float:
    """How far apart the nearest and farthest things land, as a share of the longer side."""
    extremes = np.percentile(depth, [[2, 98]]).astype(np.float32)
    places, _ = rig.to_photo(np.zeros((1, 2), np.complex64), extremes)
    return abs(places[0, 0] - places[0, 1])
