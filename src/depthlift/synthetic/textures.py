"""What surfaces look like: plain paint, grain, stripes, print, and patches of real photos."""

from collections.abc import Sequence

import torch
from torch import Tensor

from depthlift.nets.operators import resize
from depthlift.synthetic.dice import Dice


def draw_colour(dice: Dice) -> Tensor:
    """(N, 3, 1, 1), mostly muted, as in real rooms."""
    tint = dice.normal(3) * dice.log_uniform(0.04, 0.7)
    return (dice.uniform(0.04, 0.9) * tint.exp()).clamp(0.02, 0.95)


def draw_texture(
    dice: Dice, colour: Tensor, u: Tensor, v: Tensor, photos: Sequence[Tensor]
) -> Tensor:
    """A surface (N, 3, size, size) around `colour`. `photos` are uint8 (3, H, W), if any."""
    size = u.shape[-1]
    if photos and dice.host.random() < 0.4:
        patch = torch.cat([_photo_patch(dice, photos, size) for _ in range(dice.count)])
        recoloured = colour + (patch - patch.mean((2, 3), keepdim=True)) * dice.uniform(0.1, 1)
        return torch.where(dice.chance(0.5), patch, recoloured)
    (pattern,) = dice.host.choices([_mottle, _stripes, _print], [3, 1, 1])
    ink = pattern(dice, u, v) * dice.log_uniform(0.1, 1.2).clamp(max=1) * dice.chance(0.65)
    grain = dice.noise(size, dice.grain(1, 5)) * dice.log_uniform(0.005, 0.35)
    return colour.lerp(draw_colour(dice), ink) * (1 + grain)


def _mottle(dice: Dice, u: Tensor, v: Tensor) -> Tensor:
    size, grain = u.shape[-1], dice.grain(8, 90)
    octaves = dice.noise(size, grain) + dice.noise(size, grain / 4) * dice.uniform(0, 1)
    return (octaves * dice.log_uniform(0.5, 6) - 1).sigmoid()


def _stripes(dice: Dice, u: Tensor, v: Tensor) -> Tensor:
    period = dice.log_uniform(0.7, 14)
    bend = dice.noise(u.shape[-1], 80) * dice.uniform(0, 10) * dice.chance(0.5)
    wave = ((u + bend) / period).sin() * torch.where(dice.chance(0.4), (v / period).sin(), 1)
    return ((wave - dice.uniform(0, 0.9)) * period * dice.uniform(1, 4)).sigmoid()


def _print(dice: Dice, u: Tensor, v: Tensor) -> Tensor:
    """Hard-edged marks and the strokes of writing."""
    grain = dice.grain(4, 30)
    field = dice.noise(u.shape[-1], grain)
    marks = torch.where(dice.chance(0.5), field - 0.5, 0.15 - field.abs())
    return (marks * grain + 0.5).clamp(0, 1)


def _photo_patch(dice: Dice, photos: Sequence[Tensor], size: int) -> Tensor:
    photo = dice.host.choice(photos)
    side = min(round(size * dice.grain(0.6, 1.8)), *photo.shape[1:])
    top, left = (dice.host.randint(0, length - side) for length in photo.shape[1:])
    return resize(photo[None, :, top : top + side, left : left + side] / 255, (size, size))
