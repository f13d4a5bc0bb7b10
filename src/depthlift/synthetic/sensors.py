"""Simulated depth sensors. Each image of a batch gets its own strength of each fault.

A sensor takes positive depth (N, 1, size, size) and gives (N, 1, side, side), with holes as 0.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from depthlift.nets.operators import resize, resize_nearest, shrink_bicubic
from depthlift.synthetic import faults
from depthlift.synthetic.filters import resize_depth
from depthlift.synthetic.randomness import Randomness

Sensor = Callable[[Randomness, Tensor, int], Tensor]

# Faults are drawn on a grid at most this much finer than the sensor's.
FINENESS = 4
# A sensor's true resolution is often well below its pixel count, so even at a small ratio its
# faults are this many of that grid's pixels wide.
REACH = 4.0


def clean(rng: Randomness, truth: Tensor, side: int, picked: float = 0.36) -> Tensor:
    """Good depth that was merely shrunk, and perhaps stored in few bits. With the chance `picked`,
    its pixels were picked and not averaged."""
    size = (side, side)
    ratio = round(truth.shape[-1] / side)
    box = F.avg_pool2d(resize_nearest(truth, (side * ratio,) * 2), ratio)
    depth = torch.where(rng.chance(0.5), box, shrink_bicubic(truth, size).maximum(box / 2))
    depth = torch.where(rng.chance(picked), resize_nearest(truth, size), depth)
    depth = faults.shake(rng, depth, rng.log_uniform(3e-4, 3e-3) * rng.chance(0.25))
    depth = torch.where(rng.chance(0.3), faults.terrace(depth, rng.uniform(2e-3, 0.012)), depth)
    return _holed(depth, faults.patch_holes(rng, depth, rng.grain(1, 6)) & rng.chance(0.1))


def reference(rng: Randomness, truth: Tensor, side: int) -> Tensor:
    """What passes for truth in public sets: a good sensor's depth, whose edges are a little soft,
    and off the photo's by a fraction of a pixel of a map `side` wide."""
    pixel = truth.shape[-1] / side
    depth = faults.fatten(truth, pixel * (0.08 + 0.15 * rng.normal()))
    drift, ragged = pixel * rng.uniform(0, 0.25), pixel * rng.uniform(0, 0.14)
    depth = faults.misplace(rng, depth, drift, ragged, pixel * rng.grain(1.2, 5))
    depth = faults.mix_returns(rng, depth, pixel * rng.uniform(0.04, 0.2) * rng.chance(0.85), 0.3)
    return faults.shake(rng, depth, rng.log_uniform(3e-4, 2e-3), rng.grain(3, 10))


def phone_lidar(rng: Randomness, truth: Tensor, side: int, sloppiness: float = 1) -> Tensor:
    """A few dots spread by the phone's own network: smooth, with soft or staircased edges."""
    reach = REACH * sloppiness
    depth = faults.fatten(_fine(truth, side), reach * (0.15 + 0.35 * rng.normal()))
    drift = 0.1 * sloppiness, 0.7 * sloppiness
    depth = _misplaced(rng, depth, drift, ragged=0.3 * sloppiness, grain=(1.5, 5))
    depth = faults.wipe_relief(depth, REACH * rng.uniform(0.4, 1.6), rng.log_uniform(0.01, 0.3))
    depth = faults.mix_returns(rng, depth, reach * rng.uniform(0, 0.9) * rng.chance(0.6))
    depth = resize(depth, (side, side))
    return faults.shake(rng, depth, rng.log_uniform(1e-4, 1.2e-3), rng.grain(1, 8))


def time_of_flight(rng: Randomness, truth: Tensor, side: int) -> Tensor:
    """Noise, flying pixels, rounded corners, and edges that are fattened or eaten."""
    depth = faults.fatten(_fine(truth, side), REACH * 0.5 * rng.normal() * rng.chance(0.7))
    depth = _misplaced(rng, depth, drift=(0.1, 1), ragged=0.35, grain=(0.7, 3))
    depth = faults.wipe_relief(depth, REACH * rng.uniform(0.1, 1.5), rng.log_uniform(0.004, 0.08))
    depth = faults.mix_returns(rng, depth, REACH * rng.uniform(0, 0.6) * rng.chance(0.75))
    depth = resize(depth, (side, side))
    holes = faults.edge_holes(rng, depth, 3) & rng.chance(0.7)
    holes |= faults.patch_holes(rng, depth, rng.grain(2, 12)) & rng.chance(0.6)
    depth = faults.shake(rng, depth, rng.log_uniform(8e-4, 8e-3), rng.grain(1, 2.5))
    depth = faults.spike(rng, depth, rng.uniform(0, 0.1) * rng.chance(0.4))
    return _holed(depth, holes & rng.chance(0.35))


def structured_light(rng: Randomness, truth: Tensor, side: int) -> Tensor:
    """Hard, ragged, fattened edges with a shadow to one side, and terraces."""
    depth = faults.fatten(_fine(truth, side), REACH * rng.uniform(0, 0.8))
    depth = _misplaced(rng, depth, drift=(0.1, 0.7), ragged=0.45, grain=(1, 2.5))
    reach = REACH * side / depth.shape[-1]
    depth = resize_nearest(depth, (side, side))
    holes = faults.shadow_holes(rng, depth, 1.3 * reach) & rng.chance(0.7)
    holes |= faults.edge_holes(rng, depth, 2 * reach) & rng.chance(0.5)
    holes |= faults.patch_holes(rng, depth, reach * rng.grain(1.5, 8)) & rng.chance(0.6)
    step = rng.log_uniform(2e-3, 1.2e-2)
    depth = faults.shake(rng, depth, step * rng.uniform(0.08, 0.5), reach * rng.grain(0.5, 3))
    return _holed(faults.terrace(depth, step), holes & rng.chance(0.8))


def stereo(rng: Randomness, truth: Tensor, side: int) -> Tensor:
    """Block matching: surfaces that wobble, and fat, blunt, ragged edges."""
    depth = faults.fatten(_fine(truth, side), REACH * rng.uniform(0, 1.1))
    depth = _misplaced(rng, depth, drift=(0.1, 0.5), ragged=0.5, grain=(1, 3))
    depth = faults.wipe_relief(depth, REACH * rng.uniform(0.2, 1), rng.log_uniform(0.01, 0.1))
    reach = REACH * side / depth.shape[-1]
    depth = resize(depth, (side, side))
    holes = faults.shadow_holes(rng, depth, 1.3 * reach) & rng.chance(0.6)
    holes |= faults.patch_holes(rng, depth, reach * rng.grain(1, 6)) & rng.chance(0.6)
    depth = faults.shake(rng, depth, rng.log_uniform(2e-3, 0.02), reach * rng.grain(1.3, 5))
    depth = faults.shake(rng, depth, rng.log_uniform(3e-4, 3e-3))
    return _holed(depth, holes & rng.chance(0.8))


def scanning_lidar(rng: Randomness, truth: Tensor, side: int) -> Tensor:
    """Readings on every third row alone, each row with a range error of its own."""
    depth = resize_nearest(truth, (side, side)) * (0.004 * rng.normal(1, side, 1)).exp()
    return depth * (torch.arange(side, device=rng.device)[:, None] % 3 == 1)


# How often training draws each. The scanning LiDAR is kept back, to test what was never seen.
TRAINING_SHARES: dict[Sensor, float] = {
    clean: 0.27,
    phone_lidar: 0.25,
    time_of_flight: 0.26,
    structured_light: 0.13,
    stereo: 0.09,
}


def _fine(truth: Tensor, side: int) -> Tensor:
    return resize_depth(truth, FINENESS * side) if truth.shape[-1] > FINENESS * side else truth


def _misplaced(
    rng: Randomness,
    depth: Tensor,
    drift: tuple[float, float],
    ragged: float,
    grain: tuple[float, float],
) -> Tensor:
    """The arguments are in units of `REACH`."""
    shift = REACH * rng.log_uniform(*drift) * rng.chance(0.8)
    fraying = REACH * rng.uniform(0, ragged)
    return faults.misplace(rng, depth, shift, fraying, REACH * rng.grain(*grain))


def _holed(depth: Tensor, holes: Tensor) -> Tensor:
    mostly_lost = holes.float().mean((2, 3), keepdim=True) > 0.7
    return depth * (~holes | mostly_lost)
