"""What the network is told. Depth is in logs from here on, and only its differences are seen."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from depthlift.nets.chooser.neighbours import colour_distance, squash
from depthlift.nets.normalise import PHOTO_VARIANCE_FLOOR, depth_likeness
from depthlift.nets.operators import (
    doubled,
    local_mean,
    pad_to_multiple,
    parts,
    resize,
    resize_nearest,
)

PIXEL_FEATURES, CELL_FEATURES = 5, 12
# Readings spread over this many doublings of distance, losing all but a share at each.
SPREAD_LEVELS, SPREAD_SHARE = 8, 1 / 32
# Beyond any log of a float.
FAR_BEYOND = 1000.0


class Readings(NamedTuple):
    """For each cell (N, ., h, w): the mean, least and greatest of its readings, or else the
    closest ones'; the way to them in cells (2 channels); and the photo's colour (3)."""

    mean: Tensor
    least: Tensor
    greatest: Tensor
    way: Tensor
    colour: Tensor

    def halved(self) -> Readings:
        return Readings(
            F.avg_pool2d(self.mean, 2),
            -F.max_pool2d(-self.least, 2),
            F.max_pool2d(self.greatest, 2),
            F.avg_pool2d(self.way, 2) / 2,
            F.avg_pool2d(self.colour, 2),
        )


class Placed(NamedTuple):
    """The inputs at the working size. Log depth and its mask (2 channels) are there twice,
    `blended` and as the nearest `samples`. `trust` is per cell of 2x2."""

    photo: Tensor
    blended: Tensor
    samples: Tensor
    trust: Tensor


class Evidence(NamedTuple):
    """`pixels` are features at the working size; all else is per cell of 2x2 of those. `gain`
    scales a difference of colour to the local contrast, and is 0 for a photo with no trust."""

    pixels: Tensor
    cells: Tensor
    readings: Readings
    gain: Tensor


def place_inputs(
    photo: Tensor, log_depth: Tensor, valid: Tensor, trust: Tensor, multiple: int
) -> Placed:
    """`photo` has the working size. The result is padded until that divides by `multiple`."""
    size = photo.shape[-2:]
    given = torch.cat([log_depth * valid, valid], 1)
    planes = photo, resize(given, size), resize_nearest(given, size)
    photo, blended, samples = (pad_to_multiple(plane, multiple) for plane in planes)
    trust = pad_to_multiple(resize_nearest(trust, [side // 2 for side in size]), multiple // 2)
    return Placed(photo, blended, samples, trust)


def gather_evidence(placed: Placed) -> Evidence:
    photo, blended, samples, trust = placed
    colour = (F.avg_pool2d(photo, 2) - 0.5) * trust
    mean, way, read_colour, remoteness = _closest_readings(blended, colour)
    sample, sampled = parts(samples, (1, 1))
    unsampled = FAR_BEYOND * (1 - sampled)
    least = mean.minimum(-F.max_pool2d(-sample - unsampled, 2))
    greatest = mean.maximum(F.max_pool2d(sample - unsampled, 2))

    backdrop = _smoothed(colour, 4)
    detail = colour - backdrop
    variance = _smoothed(detail.square().mean(1, keepdim=True), 4)
    gain = trust * (variance + PHOTO_VARIANCE_FLOOR).rsqrt()
    relief = squash(mean - _smoothed(mean, 4))
    cells = [
        2 * colour,
        squash(6 * (mean - local_mean(mean))),
        relief,
        squash(mean - _smoothed(mean, 16)),
        squash(greatest - least),
        depth_likeness(detail * gain, 2 * relief, 4),
        colour_distance(colour - read_colour)[:, None],
        remoteness,
        gain / 40,
        1 - trust,
    ]
    pixels = [
        (photo - doubled(backdrop + 0.5)) * doubled(gain),
        squash(2 * (sample - doubled(mean))) * sampled,
        sampled,
    ]
    readings = Readings(mean, least, greatest, way, colour)
    return Evidence(torch.cat(pixels, 1), torch.cat(cells, 1), readings, gain)


def _closest_readings(blended: Tensor, colour: Tensor) -> Sequence[Tensor]:
    """For each cell: the depth of the closest readings, the way to them, the colour there, and
    their remoteness, which rises by about 1 for every fivefold distance."""
    weight = blended[:, 1:]
    rows, columns = (torch.arange(n, device=colour.device) / 2 for n in blended.shape[-2:])
    place = torch.stack(torch.broadcast_tensors(columns, rows[:, None]))[None]
    own = F.avg_pool2d(torch.cat([blended, place * weight], 1), 2)
    own = torch.cat([own, colour * own[:, 1:2]], 1)
    spread = torch.where(own[:, 1:2] > 1e-3, own, _spread(own))
    weight = spread[:, 1:2].clamp(min=1e-30)
    depth, _, at, read_colour = parts(spread / weight, (1, 1, 2, 3))
    return depth, at - F.avg_pool2d(place, 2), read_colour, weight.log() / -12


def _spread(weighted: Tensor) -> Tensor:
    """A blur whose kernel falls off so steeply that the closest reading outweighs the rest."""
    pyramid = [F.avg_pool2d(weighted, 4, 2, 1)]
    for _ in range(3):
        pyramid.append(F.avg_pool2d(pyramid[-1], 4, 2, 1))
    # Sizes may be odd from here on, which a kernel of 4 would shrink to nothing.
    for _ in range(SPREAD_LEVELS - len(pyramid)):
        pyramid.append(F.avg_pool2d(pyramid[-1], 3, 2, 1))
    total = weighted.mean((2, 3), keepdim=True)
    for level in reversed(pyramid):
        total = level + SPREAD_SHARE * resize(total, level.shape[-2:])
    return SPREAD_SHARE * doubled(total)


def _smoothed(x: Tensor, cell: int) -> Tensor:
    return F.interpolate(local_mean(F.avg_pool2d(x, cell)), scale_factor=cell, mode="bilinear")
