"""Sensors that read only some pixels of positive depth (N, 1, side, side). The others are 0."""

import torch
from torch import Tensor

from depthlift.synthetic import faults
from depthlift.synthetic.filters import displace, displace_depth
from depthlift.synthetic.randomness import Randomness


def scattered_points(rng: Randomness, depth: Tensor) -> Tensor:
    """Exact, or noisy and bunched like those of structure from motion."""
    side = depth.shape[-1]
    rough = rng.chance(0.15)
    bunching = (rng.noise(side, 50) * rng.uniform(0, 1.5) * rng.chance(0.3)).exp()
    share = torch.where(rng.chance(0.65), rng.log_uniform(4e-4, 3e-3), rng.log_uniform(2e-3, 0.06))
    depth = faults.shake(rng, depth, rng.log_uniform(1e-3, 8e-3) * rough)
    return depth * (rng.per_pixel(side) < share * bunching)


def lidar_rings(rng: Randomness, depth: Tensor) -> Tensor:
    """A spinning LiDAR that sits beside the camera: its rings bend with the depth, and it reads
    background that the camera cannot see, in among its readings of what hides it."""
    side = depth.shape[-1]
    y = torch.arange(side, device=rng.device)[:, None] - side * rng.uniform(-0.3, 0.8)
    x = torch.arange(side, device=rng.device) - side * rng.uniform(-2, 3)
    nearness = depth.amin((2, 3), keepdim=True) / depth
    gap = rng.log_uniform(3.5, 12) * torch.where(rng.chance(0.15), 2.5, 1)
    height = y * (1 + (x / (side * rng.uniform(3, 6))) ** 2).rsqrt() + 0.01 * rng.normal() * x
    height = height + gap * 0.15 * (height / gap * rng.uniform(0.5, 3)).sin()
    pitch, parallax = rng.uniform(1.3, 3.5), rng.normal(2) * 7 * rng.chance(0.85)

    def hits(nearness: Tensor) -> Tensor:
        row = height + parallax[:, 1:] * nearness
        return (row % gap < 1) & ((x + (row / gap).floor() * 0.618 * pitch) % pitch < 1)

    hidden = displace(depth, parallax * nearness, "nearest")
    leaks = (hidden > 1.1 * depth) & hits(nearness * depth / hidden + 0.3)
    shadowed = displace(depth, -parallax * nearness / 2, "nearest") < 0.8 * depth
    # Each laser points a little higher or lower than its maker says, which shows on the ground.
    ring = (height / gap).floor()
    aimed = displace_depth(
        depth, torch.cat([0 * ring, (ring * 1.7).sin()], 1) * rng.uniform(0, 1.4)
    )
    readings = torch.where(leaks, hidden, aimed * (hits(nearness) & ~shadowed))
    readings = displace(readings, rng.normal(2) * rng.uniform(0, 1.2), "nearest")
    ring_bias = (ring * 2.4).sin() * rng.uniform(0, 0.006)
    readings = faults.shake(rng, readings * (1 + ring_bias), rng.log_uniform(3e-4, 3e-3))
    lost = rng.noise(side, rng.grain(10, 50)) + 0.5 * rng.normal(1, side, side)
    return readings * (lost < rng.uniform(0.8, 3))


def large_gaps(rng: Randomness, depth: Tensor) -> Tensor:
    """Holes as a Kinect leaves them: ragged patches, streaks along outlines, and a blind border."""
    side = depth.shape[-1]
    fringe = rng.noise(side, rng.grain(2.5, 9)) * rng.uniform(0.05, 0.5)
    patches = rng.noise(side, rng.grain(12, 110)) + fringe > rng.uniform(0.1, 1.8)
    streaks = (rng.noise(side, rng.grain(50, 120)) + fringe / 5).abs() < rng.uniform(-0.1, 0.2)
    holes = patches | streaks
    for axis in rng.axes(side, spread=0):
        holes |= (axis.abs() + 4 * fringe > side * rng.uniform(0.22, 0.47)) & rng.chance(0.3)
    holes |= faults.shadow_holes(rng, depth, rng.grain(2, 10)) & rng.chance(0.25)
    holes |= faults.edge_holes(rng, depth, 6) & rng.chance(0.2)
    return depth * ~holes
