"""Outlines of objects, as signed distance in pixels: (N, 1, size, size), positive inside."""

import math

import torch
from torch import Tensor

from depthlift.nets.derivatives import gradient_norm
from depthlift.synthetic.randomness import Randomness


def draw_shape(rng: Randomness, u: Tensor, v: Tensor) -> Tensor:
    """One random outline per image, centred on the origin of the axes `u` and `v`."""
    size = u.shape[-1]
    radius = size * rng.log_uniform(0.04, 0.5)
    (shape,) = rng.host.choices([_blob, _polygon, _box, _rods, _foliage], [5, 3, 4, 4, 1.5])
    distance = shape(rng, u, v, radius)
    hollow = rng.log_uniform(1.5, 14) - distance.abs()
    return torch.where(rng.chance(0.1 * (shape in (_blob, _polygon, _box))), hollow, distance)


def _blob(rng: Randomness, u: Tensor, v: Tensor, radius: Tensor) -> Tensor:
    size = u.shape[-1]
    ellipse = radius - torch.hypot(u * rng.log_uniform(0.5, 2), v)
    lobes = rng.noise(size, rng.grain(20, 90)) * radius * rng.uniform(0, 0.3)
    fringe = rng.noise(size, rng.grain(4, 16)) * rng.uniform(0, 2) * rng.chance(0.3)
    return ellipse + lobes + fringe


def _polygon(rng: Randomness, u: Tensor, v: Tensor, radius: Tensor) -> Tensor:
    sides = rng.host.randint(3, 7)
    distance = torch.full_like(u, math.inf)
    for side in range(sides):
        angle = (side + rng.uniform(-0.3, 0.3)) * math.tau / sides
        inside = radius * rng.uniform(0.4, 1) - u * angle.cos() - v * angle.sin()
        distance = distance.minimum(inside)
    return distance


def _box(rng: Randomness, u: Tensor, v: Tensor, radius: Tensor) -> Tensor:
    sheared = u + v * 0.3 * rng.normal() * rng.chance(0.5)
    return (radius * rng.log_uniform(0.3, 3) - sheared.abs()).minimum(radius - v.abs())


def _rods(rng: Randomness, u: Tensor, v: Tensor, radius: Tensor) -> Tensor:
    """A leg, a cable or a row of slats."""
    size = u.shape[-1]
    half_width = rng.log_uniform(0.9, 14)
    across = v + rng.noise(size, rng.grain(70, 200)) * rng.uniform(0, 25) * rng.chance(0.5)
    pitch = half_width * rng.uniform(3, 9) + 5
    reach = torch.where(rng.chance(0.1), radius, half_width)
    nearest = (across - (across / pitch).round() * pitch).abs()
    along = radius * rng.uniform(1.5, 5) - u.abs()
    return (half_width - nearest).minimum(reach - across.abs()).minimum(along)


def _foliage(rng: Randomness, u: Tensor, v: Tensor, radius: Tensor) -> Tensor:
    leaves = rng.noise(u.shape[-1], rng.grain(7, 28)) + 0.6 - (u * u + v * v) / radius**2
    return leaves / (gradient_norm(leaves) + 0.02)
