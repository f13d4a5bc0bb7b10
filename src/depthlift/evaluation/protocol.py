"""The protocols: what a method is given, and what it is scored against."""

import cmath
import math
import random
from dataclasses import dataclass

import cv2
import numpy as np

from depthlift.core.correction import Correction, from_pixels, to_pixels
from depthlift.core.errors import InputError
from depthlift.core.frame import GREY
from depthlift.core.holes import fill_from_nearest
from depthlift.core.options import Drift, Kind, OutputFrame, Photo, Shrink
from depthlift.core.resample import pixel_grid, resize_smoothly, resize_with, sample, size_of
from depthlift.datasets.dataset import Dataset

CROP_MULTIPLE = 16
# The least and greatest shift as shares of the width, the greatest turn in degrees, and zoom.
DRIFTS = {"small": (0.01, 0.03, 1, 0.02), "full": (0, 0.08, 3, 0.15)}


@dataclass(frozen=True)
class Protocol:
    """With a scale, the input is the shrunk truth; with None, what a real sensor read."""

    scale: int | None
    photo: Photo = "own"
    drift: Drift = "none"
    noise: float = 0.0
    seed: int = 0
    shrink: Shrink = "bicubic"


@dataclass(frozen=True)
class Case:
    """A method sees `photo`, `depth` and `valid`, and is scored on the `known` part of `truth`,
    which is in `frame`."""

    name: str
    photo: np.ndarray
    depth: np.ndarray
    valid: np.ndarray
    kind: Kind
    frame: OutputFrame
    truth: np.ndarray
    known: np.ndarray


def make_case(dataset: Dataset, name: str, protocol: Protocol) -> Case:
    pair, scale = dataset.pairs[name](), protocol.scale
    photo = _chosen_photo(dataset, name, pair.photo, protocol.photo)
    truth, known = fill_from_nearest(pair.truth, pair.known), pair.known
    if scale is None:
        assert pair.coarse is not None
        depth, valid = pair.coarse, pair.coarse > 0
    else:
        multiple = max(CROP_MULTIPLE, scale) if scale.bit_count() == 1 else scale
        height, width = (side - side % multiple for side in truth.shape)
        if min(height, width) < CROP_MULTIPLE:
            raise InputError(f"{name} is too small to be scored at x{scale}")
        photo, truth, known = (plane[:height, :width] for plane in (photo, truth, known))
        depth = resize_with(truth, (width // scale, height // scale), protocol.shrink)
        valid = np.ones(depth.shape, bool)

    draws = random.Random(f"{protocol.seed} {name}")
    if protocol.drift != "none":
        photo = drifted(photo, draw_drift(draws, protocol.drift, photo.shape[1] / max(photo.shape)))
    if protocol.noise:
        noise = np.random.default_rng(draws.getrandbits(64)).standard_normal(
            depth.shape, np.float32
        )
        depth = depth + noise * (protocol.noise * np.ptp(truth))
    frame: OutputFrame = "photo" if scale is None else "depth"
    return Case(name, photo, depth, valid, dataset.kind, frame, truth, known)


def draw_drift(draws: random.Random, drift: Drift, width: float = 1.0) -> Correction:
    """Uniform in the shift's length and direction, in the turn and in the zoom."""
    least, greatest, turn, zoom = DRIFTS[drift]
    shift = cmath.rect(width * draws.uniform(least, greatest), draws.uniform(0, math.tau))
    factor = cmath.rect(1 + draws.uniform(-zoom, zoom), math.radians(draws.uniform(-turn, turn)))
    return Correction(shift, factor - 1)


def drifted(photo: np.ndarray, drift: Correction) -> np.ndarray:
    """The photo with its content moved by `drift`, and its border repeated where that runs out."""
    size = size_of(photo)
    sources = (from_pixels(pixel_grid(size), size) - drift.shift) / (1 + drift.warp)
    return sample(photo, to_pixels(sources, size), cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)


def _chosen_photo(dataset: Dataset, name: str, own: np.ndarray, choice: Photo) -> np.ndarray:
    if choice == "grey":
        return np.full_like(own, GREY)
    if choice == "other":
        names = list(dataset.pairs)
        if len(names) < 2:
            raise InputError("another scene's photo needs a set of at least two pairs")
        other = names[(names.index(name) + len(names) // 2) % len(names)]
        return resize_smoothly(dataset.pairs[other]().photo, size_of(own))
    return own
