"""Casting rays at boxes, cylinders and ellipsoids. The world's y points down."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

# A solid is the cube from -1 to 1, rounded along these of its axes.
BOX, CYLINDER, BALL = (0, 0, 0), (1, 0, 1), (1, 1, 1)
CORNERS = np.array(list(product((-1, 1), repeat=3)))
NEAREST, FARTHEST = 0.15, 50.0


class Solid(NamedTuple):
    """The columns of `axes` (3, 3) are its half-lengths in the world, in metres."""

    centre: np.ndarray
    axes: np.ndarray
    rounded: tuple[int, int, int]
    material: int


class SceneCamera(NamedTuple):
    """A square pinhole camera. The columns of `turn` are its axes; `focal` is in image widths."""

    place: np.ndarray
    turn: np.ndarray
    focal: float

    def rays(self, size: int, device: torch.device) -> Tensor:
        """(3, size, size) in the world, each of depth 1."""
        steps = ((torch.arange(size, device=device) + 0.5) / size - 0.5) / self.focal
        right, down, ahead = steps.new_tensor(self.turn.T)[..., None, None]
        return right * steps + (down * steps[:, None] + ahead)


class Hits(NamedTuple):
    """For each pixel: its depth and solid (size, size), and its place on that solid's cube."""

    depth: Tensor
    solid: Tensor
    place: Tensor


def rotation(*vector: float) -> np.ndarray:
    return cv2.Rodrigues(np.array(vector, float))[0]


def looking_at(target: np.ndarray, place: np.ndarray, focal: float) -> SceneCamera:
    ahead = (target - place) / np.linalg.norm(target - place)
    right = np.cross([0, 1, 0], ahead)
    right /= np.linalg.norm(right)
    return SceneCamera(place, np.stack([right, np.cross(ahead, right), ahead], 1), focal)


def cast(solids: Sequence[Solid], camera: SceneCamera, rays: Tensor) -> Hits:
    hits = Hits(torch.full_like(rays[0], FARTHEST), torch.zeros_like(rays[0]), rays * 0)
    for number, solid in enumerate(solids):
        window = (..., *_window(solid, camera, len(hits.depth)))
        depth, index, place = (plane[window] for plane in hits)
        if not depth.numel():
            continue
        to_cube = np.linalg.inv(solid.axes)
        start = rays.new_tensor(to_cube @ (camera.place - solid.centre))[:, None, None]
        step = (rays.new_tensor(to_cube) @ rays[window].flatten(1)).view_as(place)
        enters, leaves = _crossing(start, step, solid.rounded)
        hit = (enters > NEAREST) & (enters < leaves.minimum(depth))
        torch.where(hit, enters, depth, out=depth)
        torch.where(hit, start + enters * step, place, out=place)
        index.masked_fill_(hit, number)
    return hits._replace(solid=hits.solid.long())


def _crossing(start: Tensor, step: Tensor, rounded: Sequence[int]) -> tuple[Tensor, Tensor]:
    """Where rays enter and leave a solid. For a miss, they leave no later than they enter."""
    middle, half = -start / step, step.abs().reciprocal()
    enters, leaves = (middle - half).amax(0), (middle + half).amin(0)
    if any(rounded):
        mask = step.new_tensor(rounded)[:, None, None]
        start, step = start * mask, step * mask
        length = step.square().sum(0)
        middle = -(start * step).sum(0) / length
        half = ((1 - (start + middle * step).square().sum(0)).clamp(min=0) / length).sqrt()
        enters, leaves = enters.maximum(middle - half), leaves.minimum(middle + half)
    return enters, leaves


def _window(solid: Solid, camera: SceneCamera, size: int) -> tuple[slice, slice]:
    """The rows and columns that the solid may cover."""
    corners = (CORNERS @ solid.axes.T + solid.centre - camera.place) @ camera.turn
    if corners[:, 2].min() < NEAREST:
        return slice(None), slice(None)
    pixels = ((corners[:, :2] / corners[:, 2:] * camera.focal + 0.5) * size).clip(0, size)
    (left, top), (right, bottom) = np.floor(pixels.min(0)), np.ceil(pixels.max(0))
    return slice(int(top), int(bottom)), slice(int(left), int(right))
