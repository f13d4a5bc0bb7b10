"""What depth sensors get wrong, one fault to a function.

Each takes and gives depth (N, 1, side, side), or a mask of holes. Lengths are in its pixels, and
amounts are shares of the depth; both are tensors (N, 1, 1, 1).
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from depthlift.nets.operators import local_mean, resize, resize_nearest
from depthlift.synthetic.filters import blur, displace, displace_depth, local_max
from depthlift.synthetic.randomness import Randomness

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


def misplace(rng: Randomness, depth: Tensor, drift: Tensor, ragged: Tensor, grain: float) -> Tensor:
    """Imperfect registration, and outlines that fray in pieces about `grain` wide."""
    side = depth.shape[-1]
    smooth = rng.normal(2) + rng.noise(side, 12 * grain, 2) * rng.uniform(0, 0.8)
    return displace_depth(depth, smooth * drift + rng.noise(side, grain, 2) * ragged)


def crumble(rng: Randomness, depth: Tensor) -> Tensor:
    """Small patches take the depth of a surface nearby."""
    side, crumbled = depth.shape[-1], depth
    uneven = 0.7 * rng.noise(side, 40) - rng.uniform(0.7, 1.6)
    for _ in range(4):
        other = displace(depth, rng.normal(2) * rng.uniform(2, 8), "nearest")
        taken = (rng.noise(side, rng.grain(3, 9)) + uneven > 0) & ((other / depth - 1).abs() > STEP)
        crumbled = torch.where(taken, other, crumbled)
    return crumbled


def wipe_relief(depth: Tensor, sigma: Tensor, amount: Tensor) -> Tensor:
    """A filter that smooths away steps up to about `amount`, and keeps greater ones."""
    lost = depth * amount
    return depth - lost * ((depth - blur(depth, sigma)) / lost).tanh()


def mix_returns(rng: Randomness, depth: Tensor, sigma: Tensor, lean: float = 1) -> Tensor:
    """Flying pixels: a pixel across an edge leans to the surface that sends back more light."""
    strength = (depth / depth.mean((2, 3), keepdim=True)) ** (lean * rng.uniform(-4, 2))
    return blur(depth * strength, sigma) / blur(strength, sigma)


def shake(rng: Randomness, depth: Tensor, amount: Tensor, grain: float = 1) -> Tensor:
    """Noise that is stronger in some regions than in others."""
    side = depth.shape[-1]
    uneven = (rng.noise(side, 24) * rng.uniform(0, 0.5)).exp()
    return depth * (rng.noise(side, grain) * amount * uneven).exp()


def overgrow(rng: Randomness, depth: Tensor) -> Tensor:
    """Grass and hedges, whose depth is too rough for any photo to show."""
    side = depth.shape[-1]
    grown = (3 * (rng.noise(side, rng.grain(40, 150)) + rng.uniform(-1.5, 1))).sigmoid()
    return shake(rng, depth, grown * rng.log_uniform(0.004, 0.025), rng.grain(1, 4))


def spike(rng: Randomness, depth: Tensor, amount: Tensor) -> Tensor:
    """Lone wild readings, mostly at edges."""
    odd = rng.normal(1, *depth.shape[-2:]) + (_steps(depth) > 0.05) > 3.3
    return depth * (odd * amount * rng.normal(1, *depth.shape[-2:])).exp()


def terrace(depth: Tensor, amount: Tensor) -> Tensor:
    """Disparity measured in whole steps, so that far terraces are taller than near ones."""
    step = amount / depth.mean((2, 3), keepdim=True)
    return 1 / ((1 / (depth * step)).round().clamp(min=1) * step)


def edge_holes(rng: Randomness, depth: Tensor, grain: float) -> Tensor:
    kept = rng.noise(depth.shape[-1], grain) > rng.uniform(-0.5, 2)
    return (_steps(depth) > rng.log_uniform(0.03, 0.2)) & ~kept


def shadow_holes(rng: Randomness, depth: Tensor, width: float) -> Tensor:
    """What the emitter or the second camera cannot see, behind one side of near things."""
    offset = rng.normal(2) * width
    return displace(depth, offset, "nearest").minimum(displace(depth, offset / 2, "nearest")) < (
        0.93 * depth
    )


def patch_holes(rng: Randomness, depth: Tensor, grain: float) -> Tensor:
    """Dark or shiny surfaces, and speckle where the signal is weak."""
    side = depth.shape[-1]
    speckle = rng.normal(1, side, side) * rng.uniform(0, 1) * rng.chance(0.4)
    return rng.noise(side, grain) + speckle > rng.uniform(0.7, 2.2)


def wrong_patches(rng: Randomness, depth: Tensor) -> Tensor:
    """Whole regions matched to the wrong place: uneven, and frayed with holes."""
    side = depth.shape[-1]
    fringe = rng.noise(side, rng.grain(2, 8))
    inside = rng.noise(side, rng.grain(15, 90)) + fringe * rng.uniform(0.1, 0.4)
    inside = inside - rng.uniform(0.8, 1.7)
    error = (rng.normal() + 0.5 * rng.noise(side, rng.grain(8, 60))) * rng.log_uniform(0.1, 1.2)
    lost = (inside.abs() < rng.uniform(0, 0.25)) | ((inside > 0) & (fringe > rng.uniform(0, 2)))
    return depth * (error * (inside > 0)).exp() * ~lost


def blank_patches(rng: Randomness, depth: Tensor, photo: Tensor) -> Tensor:
    """Where a photo is blank, a matcher drifts off in streaks, mostly far away."""
    side = depth.shape[-1]
    grey = resize(photo.mean(1, keepdim=True), (side // 2,) * 2)
    blank = -blur((grey - local_mean(grey)).abs() + 1e-3, rng.uniform(1.5, 4)).log()
    blank = resize(blank - blank.mean((2, 3), keepdim=True), (side, side))
    short, long = side // 2, max(2, side // 14)
    across, down = (
        resize(rng.normal(1, *knots), (side, side)) for knots in ((short, long), (long, short))
    )
    streaks = across * rng.uniform(0.4, 1) + down * rng.uniform(0.2, 1)
    inside = 1.5 * blank + 0.6 * rng.noise(side, 80) + 0.3 * streaks - rng.uniform(0.5, 1.3)
    error = rng.log_uniform(0.15, 2) * torch.where(rng.chance(0.85), 1, -0.4)
    error = error * (1 + 0.25 * rng.noise(side, rng.grain(10, 50))) * (3 * inside).clamp(0, 1)
    lost = (inside > -rng.uniform(0, 0.5)) & (streaks.roll(5, 2) > rng.uniform(-0.4, 0.9))
    return depth * error.exp() * ~lost


def through_glass(rng: Randomness, depth: Tensor, beyond: Tensor) -> tuple[Tensor, Tensor]:
    """Depth with most glass read as what lies `beyond` it, and the holes that glass leaves."""
    side, glass = depth.shape[-1], beyond > depth
    if not glass.any():
        return depth, glass
    patches = rng.noise(side, rng.grain(8, 30))
    rim = (local_max(glass.float()) + local_max(-glass.float()) > 0).float()
    rim = blur(rim, rng.uniform(1, 4)) + 0.1 * patches > rng.uniform(0.15, 0.5)
    lost = rim & (local_max(glass.float()) > 0) | glass & (patches.abs() < rng.uniform(0, 2))
    lost = blur(lost.float(), rng.uniform(0.3, 3)) > rng.uniform(0.2, 0.5)
    return torch.where(patches < rng.uniform(-0.5, 2), beyond, depth), lost


def standing_things(rng: Randomness, depth: Tensor) -> Tensor:
    """What would lie behind some of the things that stand out from their surroundings. Elsewhere
    it is the depth itself. So any thing can be made as hard to see as glass."""
    side, reach = depth.shape[-1], round(rng.grain(3, 12))
    behind = resize_nearest(depth, (side // 4, side // 4))
    for sign in (1, -1):
        behind = sign * F.max_pool2d(sign * behind, 2 * reach + 1, 1, reach)
    behind = resize(behind, (side, side))
    chosen = rng.noise(side, 90) > rng.uniform(-1, 0.5)
    return torch.where(chosen & (behind > (1 + STEP) * depth), behind, depth)


def _steps(depth: Tensor) -> Tensor:
    return (local_max(depth) + local_max(-depth)) / depth
