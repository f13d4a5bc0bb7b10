"""What depth sensors get wrong, one fault to a function.

Each takes and gives depth (N, 1, side, side), or a mask of holes. Lengths are in its pixels, and
amounts are shares of the depth; both are tensors (N, 1, 1, 1).
"""

import torch
from torch import Tensor

from depthlift.synthetic.dice import Dice
from depthlift.synthetic.filters import blur, displace, displace_depth, local_max

MAX_FATTENING = 5
STEP = 0.02


def fatten(depth: Tensor, pixels: Tensor) -> Tensor:
    """Grows the foreground, or eats into it where `pixels` is negative. Slopes stay put."""
    sign = torch.where(pixels > 0, -1, 1)
    signed = depth * sign
    for done in range(MAX_FATTENING):
        grown = local_max(signed)
        moves = (grown - signed > STEP * depth) & (pixels.abs() > done + 0.5)
        signed = torch.where(moves, grown, signed)
    return signed * sign


def misplace(dice: Dice, depth: Tensor, drift: Tensor, ragged: Tensor, grain: float) -> Tensor:
    """Imperfect registration, and outlines that fray in pieces about `grain` wide."""
    side = depth.shape[-1]
    smooth = dice.normal(2) + dice.noise(side, 12 * grain, 2) * dice.uniform(0, 0.8)
    return displace_depth(depth, smooth * drift + dice.noise(side, grain, 2) * ragged)


def wipe_relief(depth: Tensor, sigma: Tensor, amount: Tensor) -> Tensor:
    """A filter that smooths away steps up to about `amount`, and keeps greater ones."""
    lost = depth * amount
    return depth - lost * ((depth - blur(depth, sigma)) / lost).tanh()


def mix_returns(dice: Dice, depth: Tensor, sigma: Tensor) -> Tensor:
    """Flying pixels: a pixel across an edge leans to the surface that sends back more light."""
    strength = (depth / depth.mean((2, 3), keepdim=True)) ** dice.uniform(-4, 2)
    return blur(depth * strength, sigma) / blur(strength, sigma)


def shake(dice: Dice, depth: Tensor, amount: Tensor, grain: float = 1) -> Tensor:
    """Noise that is stronger in some regions than in others."""
    side = depth.shape[-1]
    uneven = (dice.noise(side, 24) * dice.uniform(0, 0.5)).exp()
    return depth * (dice.noise(side, grain) * amount * uneven).exp()


def spike(dice: Dice, depth: Tensor, amount: Tensor) -> Tensor:
    """Lone wild readings, mostly at edges."""
    odd = dice.normal(1, *depth.shape[-2:]) + (_steps(depth) > 0.05) > 3.3
    return depth * (odd * amount * dice.normal(1, *depth.shape[-2:])).exp()


def terrace(depth: Tensor, amount: Tensor) -> Tensor:
    """Disparity measured in whole steps, so that far terraces are taller than near ones."""
    step = amount / depth.mean((2, 3), keepdim=True)
    return 1 / ((1 / (depth * step)).round().clamp(min=1) * step)


def edge_holes(dice: Dice, depth: Tensor, grain: float) -> Tensor:
    kept = dice.noise(depth.shape[-1], grain) > dice.uniform(-0.5, 2)
    return (_steps(depth) > dice.log_uniform(0.03, 0.2)) & ~kept


def shadow_holes(dice: Dice, depth: Tensor, width: float) -> Tensor:
    """What the emitter or the second camera cannot see, behind one side of near things."""
    offset = dice.normal(2) * width
    return displace(depth, offset, "nearest").minimum(displace(depth, offset / 2, "nearest")) < (
        0.93 * depth
    )


def patch_holes(dice: Dice, depth: Tensor, grain: float) -> Tensor:
    """Dark or shiny surfaces, and speckle where the signal is weak."""
    side = depth.shape[-1]
    speckle = dice.normal(1, side, side) * dice.uniform(0, 1) * dice.chance(0.4)
    return dice.noise(side, grain) + speckle > dice.uniform(0.7, 2.2)


def wrong_patches(dice: Dice, depth: Tensor) -> Tensor:
    """Whole regions matched to the wrong place: uneven, and frayed with holes."""
    side = depth.shape[-1]
    fringe = dice.noise(side, dice.grain(2, 8))
    inside = dice.noise(side, dice.grain(15, 90)) + fringe * dice.uniform(0.1, 0.4)
    inside = inside - dice.uniform(0.8, 1.7)
    error = (dice.normal() + 0.5 * dice.noise(side, dice.grain(8, 60))) * dice.log_uniform(0.1, 1.2)
    lost = (inside.abs() < dice.uniform(0, 0.25)) | ((inside > 0) & (fringe > dice.uniform(0, 2)))
    return depth * (error * (inside > 0)).exp() * ~lost


def through_glass(dice: Dice, depth: Tensor, beyond: Tensor) -> tuple[Tensor, Tensor]:
    """Depth with most glass read as what lies `beyond` it, and the holes that glass leaves."""
    side, glass = depth.shape[-1], beyond > depth
    if not glass.any():
        return depth, glass
    patches = dice.noise(side, dice.grain(8, 30))
    rim = (local_max(glass.float()) + local_max(-glass.float()) > 0).float()
    rim = blur(rim, dice.uniform(1, 4)) + 0.1 * patches > dice.uniform(0.15, 0.5)
    lost = rim & (local_max(glass.float()) > 0) | glass & (patches.abs() < dice.uniform(0, 1.5))
    return torch.where(patches < dice.uniform(0, 2), beyond, depth), lost


def _steps(depth: Tensor) -> Tensor:
    return (local_max(depth) + local_max(-depth)) / depth
