"""What a depth sensor does to true depth. Each image of a batch gets its own mix of faults."""

import torch
from torch import Tensor

from depthlift.nets.operators import resize, shrink_bicubic
from depthlift.synthetic.dice import Dice
from depthlift.synthetic.filters import blur, displace, local_max

CLEAN_SHARE = 0.15
HOLED_SHARE = 0.35
# A sensor's true resolution is often well below its pixel count, so even at a small ratio its
# faults are as wide as this many photo pixels.
FAULT_PIXELS = 6.0


def simulate_sensor(dice: Dice, truth: Tensor, side: int) -> Tensor:
    """Positive depth (N, 1, size, size) to a reading (N, 1, side, side), with holes as 0."""
    reach = max(truth.shape[-1] / side, FAULT_PIXELS)
    clean = dice.chance(CLEAN_SHARE)
    seen = _smear(dice, _misplace(dice, _fatten(dice, truth), reach), reach)
    coarse = _sample(dice, torch.where(clean, truth, seen), side)
    coarse = torch.where(clean, coarse, _add_noise(dice, coarse))
    valid = ~(_holes(dice, coarse, side * reach / truth.shape[-1]) & dice.chance(HOLED_SHARE))
    valid |= valid.float().mean((2, 3), keepdim=True) < 0.3
    return coarse * valid


def _fatten(dice: Dice, depth: Tensor) -> Tensor:
    """Grows the foreground, or eats into it, by up to four pixels. Slopes stay where they are."""
    sign = torch.where(dice.chance(0.65), -1, 1)
    pixels = dice.log_uniform(1, 5) * dice.chance(0.45)
    signed = depth * sign
    for done in range(4):
        grown = local_max(signed)
        signed = torch.where((grown - signed > 0.02 * depth) & (pixels >= done + 1), grown, signed)
    return signed * sign


def _misplace(dice: Dice, depth: Tensor, reach: float) -> Tensor:
    """Imperfect registration, and the ragged edges of block matching."""
    size = depth.shape[-1]
    drift = dice.normal(2) + dice.noise(size, 64, 2) * dice.uniform(0, 0.7)
    drift = drift * reach * dice.log_uniform(0.08, 0.65) * dice.chance(0.65)
    ragged = dice.noise(size, reach * dice.grain(0.5, 2), 2)
    ragged = ragged * reach * dice.uniform(0, 0.25) * dice.chance(0.5)
    shift = drift + ragged
    # Interpolating keeps slopes smooth; it must not blend the two sides of an edge.
    blended, nearest = displace(depth, shift), displace(depth, shift, "nearest")
    return torch.where((blended - nearest).abs() < 0.005 * nearest, blended, nearest)


def _smear(dice: Dice, depth: Tensor, reach: float) -> Tensor:
    """Optical blur, or a filter that wipes out relief but keeps strong edges, as phones apply."""
    smooth = blur(depth, reach * dice.log_uniform(0.15, 1.0) * dice.chance(0.6))
    detail = depth - smooth
    lost = depth * torch.where(dice.chance(0.6), dice.log_uniform(0.005, 0.08), 10)
    return depth - lost * (detail / lost).tanh()


def _sample(dice: Dice, depth: Tensor, side: int) -> Tensor:
    """From point samples, which leave staircases, to averages, which leave flying pixels."""
    size = (side, side)
    spot = depth.shape[-1] / side * dice.uniform(0.05, 0.4) * dice.chance(0.65)
    sampled = resize(blur(depth, spot), size)
    return torch.where(dice.chance(0.1), shrink_bicubic(depth, size), sampled)


def _add_noise(dice: Dice, depth: Tensor) -> Tensor:
    side = depth.shape[-1]
    white = dice.normal(1, side, side) * dice.log_uniform(3e-4, 8e-3) * dice.chance(0.55)
    wobble = dice.noise(side, dice.grain(2, 8)) * dice.log_uniform(3e-4, 5e-3) * dice.chance(0.5)
    spikes = (dice.normal(1, side, side) > 2.8) * 0.1 * dice.normal() * dice.chance(0.1)
    noisy = depth * (white + wobble + spikes).exp()
    step = depth.mean((2, 3), keepdim=True) * dice.log_uniform(5e-4, 1e-2)
    return torch.where(dice.chance(0.25), (noisy / step).round().clamp(min=1) * step, noisy)


def _holes(dice: Dice, depth: Tensor, reach: float) -> Tensor:
    """Dropped edge pixels, the emitter's shadow, dark or shiny patches, and speckle."""
    side = depth.shape[-1]
    patchy = dice.noise(side, reach * dice.grain(1, 6))
    step = local_max(depth) + local_max(-depth)
    edges = (step > depth * dice.log_uniform(0.03, 0.2)) & (patchy < dice.uniform(-0.5, 2))
    shadow = displace(depth, dice.normal(2) * reach, "nearest") < 0.93 * depth
    patches = patchy > dice.uniform(0.6, 2)
    speckle = dice.normal(1, side, side) > dice.uniform(0.7, 2.5)
    return (
        edges & dice.chance(0.5)
        | shadow & dice.chance(0.4)
        | patches & dice.chance(0.6)
        | speckle & dice.chance(0.3)
    )
