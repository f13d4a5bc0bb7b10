"""What surfaces look like: plain paint, grain, stripes, print, and patches of real photos."""

from collections.abc import Sequence

import torch
from torch import Tensor

from depthlift.nets.operators import resize
from depthlift.synthetic.randomness import Randomness


def draw_colour(rng: Randomness) -> Tensor:
    """(N, 3, 1, 1), mostly muted, as in real rooms."""
    tint = rng.normal(3) * rng.log_uniform(0.04, 0.7)
    return (rng.uniform(0.04, 0.9) * tint.exp()).clamp(0.02, 0.95)


def draw_texture(
    rng: Randomness, colour: Tensor, u: Tensor, v: Tensor, photos: Sequence[Tensor]
) -> Tensor:
    """A surface (N, 3, size, size) around `colour`. `photos` are uint8 (3, H, W), if any."""
    size = u.shape[-1]
    if photos and rng.host.random() < 0.4:
        patch = torch.cat([_photo_patch(rng, photos, size) for _ in range(rng.count)])
        recoloured = colour + (patch - patch.mean((2, 3), keepdim=True)) * rng.uniform(0.1, 1)
        return torch.where(rng.chance(0.5), patch, recoloured)
    (pattern,) = rng.host.choices([_mottle, _stripes, _print], [3, 1, 1])
    ink = pattern(rng, u, v) * rng.log_uniform(0.1, 1.2).clamp(max=1) * rng.chance(0.65)
    grain = rng.noise(size, rng.grain(1, 5)) * rng.log_uniform(0.005, 0.35)
    return colour.lerp(draw_colour(rng), ink) * (1 + grain)


def _mottle(rng: Randomness, u: Tensor, v: Tensor) -> Tensor:
    size, grain = u.shape[-1], rng.grain(8, 90)
    octaves = rng.noise(size, grain) + rng.noise(size, grain / 4) * rng.uniform(0, 1)
    return (octaves * rng.log_uniform(0.5, 6) - 1).sigmoid()


def _stripes(rng: Randomness, u: Tensor, v: Tensor) -> Tensor:
    period = rng.log_uniform(0.7, 14)
    bend = rng.noise(u.shape[-1], 80) * rng.uniform(0, 10) * rng.chance(0.5)
    wave = ((u + bend) / period).sin() * torch.where(rng.chance(0.4), (v / period).sin(), 1)
    return ((wave - rng.uniform(0, 0.9)) * period * rng.uniform(1, 4)).sigmoid()


def _print(rng: Randomness, u: Tensor, v: Tensor) -> Tensor:
    """Hard-edged marks and the strokes of writing."""
    grain = rng.grain(4, 30)
    field = rng.noise(u.shape[-1], grain)
    marks = torch.where(rng.chance(0.5), field - 0.5, 0.15 - field.abs())
    return (marks * grain + 0.5).clamp(0, 1)


def _photo_patch(rng: Randomness, photos: Sequence[Tensor], size: int) -> Tensor:
    photo = rng.host.choice(photos)
    side = min(round(size * rng.grain(0.6, 1.8)), *photo.shape[1:])
    top, left = (rng.host.randint(0, length - side) for length in photo.shape[1:])
    return resize(photo[None, :, top : top + side, left : left + side] / 255, (size, size))
