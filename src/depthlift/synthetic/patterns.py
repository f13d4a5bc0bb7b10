"""Depth of every pattern that users bring: coarse, dense, sparse, holed, or a mixture."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from depthlift.nets.operators import resize_nearest
from depthlift.synthetic import faults, sensors, sparse
from depthlift.synthetic.matcher import matched_stereo
from depthlift.synthetic.randomness import Randomness


class Sight(NamedTuple):
    """A noiseless photo (N, 3, size, size), its depth, and its depth with all glass taken away."""

    photo: Tensor
    depth: Tensor
    beyond: Tensor


Pattern = Callable[[Randomness, Sight, int], Tensor]


def averaged(rng: Randomness, sight: Sight, side: int) -> Tensor:
    return sensors.clean(rng, sight.depth, side, picked=0)


def picked(rng: Randomness, sight: Sight, side: int) -> Tensor:
    return sensors.clean(rng, sight.depth, side, picked=1)


def points(rng: Randomness, sight: Sight, side: int) -> Tensor:
    return sparse.scattered_points(rng, resize_nearest(sight.depth, (side, side)))


def lidar(rng: Randomness, sight: Sight, side: int) -> Tensor:
    depth = torch.where(rng.chance(0.5), sight.beyond, sight.depth)
    return sparse.lidar_rings(rng, resize_nearest(depth, (side, side)))


def holes(rng: Randomness, sight: Sight, side: int) -> Tensor:
    return sparse.large_gaps(rng, resize_nearest(sight.depth, (side, side)))


def matched(rng: Randomness, sight: Sight, side: int) -> Tensor:
    depth = torch.where(rng.chance(0.6), sight.beyond, sight.depth)
    depth = resize_nearest(matched_stereo(rng, sight.photo, depth), (side, side))
    if rng.host.random() < 0.3:
        return faults.blank_patches(rng, depth, sight.photo)
    return faults.wrong_patches(rng, depth) if rng.host.random() < 0.15 else depth


def swept(rng: Randomness, sight: Sight, side: int) -> Tensor:
    """As matching several photos leaves it: mostly exact, with crumbs along its outlines."""
    return resize_nearest(faults.crumble(rng, sight.depth), (side, side))


def distant_stereo(rng: Randomness, sight: Sight, side: int) -> Tensor:
    """Some metres away, an active stereo camera makes waves of a plain wall."""
    depth = active_stereo(rng, sight, side)
    reach = (depth / sight.depth.median()).clamp(0.3, 1.5)
    return faults.shake(rng, depth, reach * rng.log_uniform(0.008, 0.05), rng.grain(10, 35))


def stereo_on_glass(rng: Randomness, sight: Sight, side: int) -> Tensor:
    """Up close, an active stereo camera is all but exact, except on what is clear or black."""
    beyond = sight.beyond
    if not (beyond > sight.depth).any():
        beyond = faults.standing_things(rng, sight.depth)
    deceived, lost = faults.through_glass(rng, sight.depth, beyond)
    depth = faults.fatten(deceived, rng.uniform(0, 3))
    lost |= faults.shadow_holes(rng, sight.depth, rng.grain(2, 8)) & rng.chance(0.7)
    lost |= faults.patch_holes(rng, depth, rng.grain(3, 9)) & rng.chance(0.3)
    depth = faults.shake(rng, depth, rng.log_uniform(3e-4, 3e-3), rng.grain(3, 12))
    return resize_nearest(depth * ~lost, (side, side))


def mixture(rng: Randomness, sight: Sight, side: int) -> Tensor:
    """A depth camera where it reaches, and points or rings elsewhere."""
    dense = rng.host.choice([holes, matched, active_stereo])(rng, sight, side)
    dense = dense * (rng.noise(side, 120) > rng.uniform(-0.5, 0.5))
    return torch.where(dense > 0, dense, rng.host.choice([points, lidar])(rng, sight, side))


def _camera(sensor: sensors.Sensor, most_noise: float, wrong_share: float = 0) -> Pattern:
    """A depth camera, which glass deceives. Some are far noisier than most."""

    def read(rng: Randomness, sight: Sight, side: int) -> Tensor:
        deceived, lost = faults.through_glass(rng, sight.depth, sight.beyond)
        depth = sensor(rng, deceived, side) * ~resize_nearest(lost, (side, side))
        noise = most_noise * rng.log_uniform(0.15, 1) * rng.chance(0.35)
        depth = faults.shake(rng, depth, noise, rng.grain(1, 1.8))
        if rng.host.random() < wrong_share:
            depth = faults.wrong_patches(rng, depth)
        return sparse.large_gaps(rng, depth) if rng.host.random() < 0.12 else depth

    return read


phone_lidar = _camera(sensors.phone_lidar, 0)
# An iPhone's edges are mostly as sharp as this.
sharp_phone_lidar = _camera(partial(sensors.phone_lidar, sloppiness=0.35), 0)
time_of_flight = _camera(sensors.time_of_flight, 0.022, wrong_share=0.05)
structured_light = _camera(sensors.structured_light, 0.003)
active_stereo = _camera(sensors.stereo, 0.003, wrong_share=0.3)

# How often each is drawn, for depth at about the photo's size and for coarser depth.
FULL_SIZE_SHARES: dict[Pattern, float] = {
    points: 0.2,
    lidar: 0.16,
    holes: 0.22,
    matched: 0.21,
    active_stereo: 0.03,
    stereo_on_glass: 0.03,
    distant_stereo: 0.06,
    structured_light: 0.04,
    time_of_flight: 0.01,
    picked: 0.02,
    mixture: 0.03,
}
COARSE_SHARES: dict[Pattern, float] = {
    averaged: 0.3,
    picked: 0.18,
    time_of_flight: 0.25,
    sharp_phone_lidar: 0.11,
    phone_lidar: 0.05,
    swept: 0.05,
    structured_light: 0.015,
    active_stereo: 0.015,
    holes: 0.02,
    lidar: 0.01,
}
COARSE_FROM_RATIO = 1.6
# Glass is rare, so a crop that is this much glass often goes to a camera that it deceives.
GLASSY_FROM, GLASSY_SHARE = 0.03, 0.5


def draw_pattern(rng: Randomness, sight: Sight, side: int) -> Pattern:
    ratio = sight.depth.shape[-1] / side
    glassy = (sight.beyond > sight.depth).float().mean() > GLASSY_FROM
    if ratio < COARSE_FROM_RATIO and glassy and rng.host.random() < GLASSY_SHARE:
        return rng.host.choice([active_stereo, stereo_on_glass, stereo_on_glass])
    shares = COARSE_SHARES if ratio >= COARSE_FROM_RATIO else FULL_SIZE_SHARES
    return rng.host.choices(list(shares), list(shares.values()))[0]
