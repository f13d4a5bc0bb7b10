"""Depth of every pattern that users bring: coarse, dense, sparse, holed, or a mixture."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from depthlift.nets.operators import resize_nearest
from depthlift.synthetic import faults, sensors, sparse
from depthlift.synthetic.dice import Dice
from depthlift.synthetic.matcher import matched_stereo


class Sight(NamedTuple):
    """A noiseless photo (N, 3, size, size), its depth, and its depth with all glass taken away."""

    photo: Tensor
    depth: Tensor
    beyond: Tensor


Pattern = Callable[[Dice, Sight, int], Tensor]


def clean(dice: Dice, sight: Sight, side: int) -> Tensor:
    return sensors.clean(dice, sight.depth, side)


def points(dice: Dice, sight: Sight, side: int) -> Tensor:
    return sparse.scattered_points(dice, resize_nearest(sight.depth, (side, side)))


def lidar(dice: Dice, sight: Sight, side: int) -> Tensor:
    depth = torch.where(dice.chance(0.5), sight.beyond, sight.depth)
    return sparse.lidar_rings(dice, resize_nearest(depth, (side, side)))


def holes(dice: Dice, sight: Sight, side: int) -> Tensor:
    return sparse.large_gaps(dice, resize_nearest(sight.depth, (side, side)))


def matched(dice: Dice, sight: Sight, side: int) -> Tensor:
    depth = torch.where(dice.chance(0.6), sight.beyond, sight.depth)
    depth = resize_nearest(matched_stereo(dice, sight.photo, depth), (side, side))
    return faults.wrong_patches(dice, depth) if dice.host.random() < 0.2 else depth


def mixture(dice: Dice, sight: Sight, side: int) -> Tensor:
    """A depth camera where it reaches, and points or rings elsewhere."""
    dense = dice.host.choice([holes, matched, active_stereo])(dice, sight, side)
    dense = dense * (dice.noise(side, 120) > dice.uniform(-0.5, 0.5))
    return torch.where(dense > 0, dense, dice.host.choice([points, lidar])(dice, sight, side))


def _camera(sensor: sensors.Sensor, most_noise: float, wrong_share: float = 0) -> Pattern:
    """A depth camera, which glass deceives. Some are far noisier than most."""

    def read(dice: Dice, sight: Sight, side: int) -> Tensor:
        deceived, lost = faults.through_glass(dice, sight.depth, sight.beyond)
        depth = sensor(dice, deceived, side) * ~resize_nearest(lost, (side, side))
        noise = most_noise * dice.log_uniform(0.15, 1) * dice.chance(0.35)
        depth = faults.shake(dice, depth, noise, dice.grain(1, 1.8))
        if dice.host.random() < wrong_share:
            depth = faults.wrong_patches(dice, depth)
        return sparse.large_gaps(dice, depth) if dice.host.random() < 0.12 else depth

    return read


phone_lidar = _camera(sensors.phone_lidar, 0)
time_of_flight = _camera(sensors.time_of_flight, 0.022, wrong_share=0.05)
structured_light = _camera(sensors.structured_light, 0.003)
active_stereo = _camera(sensors.stereo, 0.003, wrong_share=0.3)

# How often each is drawn, for depth at about the photo's size and for coarser depth.
FULL_SIZE_SHARES: dict[Pattern, float] = {
    points: 0.21,
    lidar: 0.17,
    holes: 0.16,
    matched: 0.26,
    active_stereo: 0.08,
    structured_light: 0.05,
    time_of_flight: 0.01,
    clean: 0.03,
    mixture: 0.03,
}
COARSE_SHARES: dict[Pattern, float] = {
    clean: 0.34,
    time_of_flight: 0.35,
    phone_lidar: 0.22,
    structured_light: 0.03,
    active_stereo: 0.03,
    holes: 0.02,
    lidar: 0.01,
}
COARSE_FROM_RATIO = 1.6


def draw_pattern(dice: Dice, ratio: float) -> Pattern:
    shares = COARSE_SHARES if ratio >= COARSE_FROM_RATIO else FULL_SIZE_SHARES
    return dice.host.choices(list(shares), list(shares.values()))[0]
