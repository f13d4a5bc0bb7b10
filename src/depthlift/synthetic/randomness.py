"""Seeded randomness for a batch of images, drawn on the device that will use it."""

import math
import random

import torch
from torch import Tensor

from depthlift.nets.operators import resize


class Randomness:
    """Draws one value per image, shaped (count, channels, 1, 1) so that it broadcasts.

    `host` draws the choices that the whole batch shares. The same seed gives the same draws on
    the same kind of device.
    """

    def __init__(self, seed: object, count: int, device: torch.device | str = "cpu") -> None:
        self.count = count
        self.device = torch.device(device)
        self.host = random.Random(repr(seed))
        self._generator = torch.Generator(self.device).manual_seed(self.host.getrandbits(63))

    def part(self, count: int) -> Randomness:
        """A generator of their own for `count` images."""
        return Randomness(self.host.getrandbits(63), count, self.device)

    def uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        shape = (self.count, channels, 1, 1)
        return low + (high - low) * torch.rand(shape, generator=self._generator, device=self.device)

    def log_uniform(self, low: float, high: float) -> Tensor:
        return self.uniform(math.log(low), math.log(high)).exp()

    def chance(self, probability: float) -> Tensor:
        return self.uniform(0, 1) < probability

    def normal(self, channels: int = 1, height: int = 1, width: int = 1) -> Tensor:
        shape = (self.count, channels, height, width)
        return torch.randn(shape, generator=self._generator, device=self.device)

    def per_pixel(self, size: int) -> Tensor:
        """Uniform from 0 to 1, (count, 1, size, size)."""
        return self.uniform(0, 1, size * size).view(-1, 1, size, size)

    def noise(self, size: int, grain: float, channels: int = 1) -> Tensor:
        """Smooth noise (count, channels, size, size) with features about `grain` pixels wide."""
        knots = max(2, round(size / grain))
        coarse = self.normal(channels, knots, knots)
        if 4 * knots < size:
            # Bicubic is slow; a little of it is enough to hide the grid.
            coarse = resize(coarse, (4 * knots, 4 * knots), "bicubic")
        return resize(coarse, (size, size))

    def grain(self, low: float, high: float) -> float:
        """A feature size for the whole batch, uniform on a log scale."""
        return low * (high / low) ** self.host.random()

    def axes(self, size: int, spread: float = 0.55) -> tuple[Tensor, Tensor]:
        """Pixel coordinates (count, 1, size, size) about a random centre, at a random angle."""
        steps = torch.arange(size, device=self.device) - size / 2
        x = steps - size * self.uniform(-spread, spread)
        y = steps[:, None] - size * self.uniform(-spread, spread)
        # Built things mostly stand upright.
        angle = torch.where(self.chance(0.35), 0.06 * self.normal(), self.uniform(0, math.tau))
        return x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
