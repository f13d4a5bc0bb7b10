"""Photos that do not line up with their depth."""

import torch
import torch.nn.functional as F
from torch import Tensor

from depthlift.synthetic.filters import displace
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.scenes import SceneBatch


def drift(rng: Randomness, photo: Tensor, pixels: float) -> Tensor:
    """Shifts, turns and zooms a square photo, by up to about `pixels`."""
    size = photo.shape[-1]
    steps = torch.linspace(-0.5, 0.5, size, device=photo.device)
    x, y = steps.expand(size, size), steps[:, None].expand(size, size)
    zoom, turn = rng.normal() * 0.3, rng.normal() * 0.3
    field = rng.normal(2) + torch.cat([zoom * x - turn * y, turn * x + zoom * y], 1)
    return displace(photo, field * pixels * rng.uniform(0, 0.6))


def stray(rng: Randomness, photo: Tensor) -> Tensor:
    """Moves edges by up to a few pixels, differently in each part of a square photo."""
    field = rng.noise(photo.shape[-1], rng.grain(16, 64), 2) * rng.uniform(0, 1) + rng.normal(2)
    return displace(photo, field * rng.log_uniform(0.3, 2.5) * rng.chance(0.6))


def realign(rng: Randomness, scenes: SceneBatch, photo: Tensor) -> Tensor:
    """Warps a second view back as an imperfect estimate would, with seams and a residual error.

    The foreground's shift is carried a little past its outline, so that the outline survives.
    """
    size = photo.shape[-1]
    nearness, shift = -scenes.depth, scenes.shift
    for _ in range(rng.host.randint(2, 5)):
        nearness, nearest = F.max_pool2d(nearness, 3, 1, 1, return_indices=True)
        shift = shift.flatten(2).gather(2, nearest.flatten(2).expand(-1, 2, -1)).view_as(shift)
    shift = displace(shift, rng.noise(size, 12, 2) * rng.uniform(0.3, 1.5), "nearest")
    return displace(photo, shift + rng.noise(size, 48, 2) * rng.log_uniform(0.1, 0.8))
