"""Comparing each pixel of a map (N, C, H, W) with those around it."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from depthlift.nets.operators import extend, neighbours, parts, reach_of

# A difference of log depth of 1 / this is squashed to half the greatest value.
SENSITIVITY = 15


def differences(x: Tensor, offsets: Sequence[complex]) -> Tensor:
    """From each pixel of (N, 1, H, W) to its neighbour at each offset: (N, offsets, H, W)."""
    # One node for dozens. A GPU would round depth in a convolution, so only the graph has it.
    if torch.compiler.is_exporting():
        return _convolved(x, _picks(offsets) - _picks([0j], reach_of(offsets)))
    return torch.cat(neighbours(x, offsets), 1) - x


def rises(slope: Tensor, offsets: Sequence[complex]) -> Tensor:
    """From the neighbour at each offset to each pixel, by that neighbour's `slope` (N, 2, H, W)."""
    ways_back = [(-offset.real, -offset.imag) for offset in offsets]
    if torch.compiler.is_exporting():
        return _convolved(slope, _picks(offsets) * torch.tensor(ways_back)[..., None, None])
    # Made on the device: a GPU cannot record a copy from the CPU.
    weights = torch.cat([slope.new_full((1, 1, 1), part) for way in ways_back for part in way])
    across, down = (torch.cat(neighbours(plane, offsets), 1) for plane in parts(slope, (1, 1)))
    return across * weights[::2] + down * weights[1::2]


def _picks(offsets: Sequence[complex], reach: int = 0) -> Tensor:
    """Kernels (offsets, 1, side, side), each of which picks one neighbour."""
    reach = reach or reach_of(offsets)
    side = 2 * reach + 1
    taps = torch.tensor([int((reach + z.imag) * side + reach + z.real) for z in offsets])
    return (torch.arange(side * side) == taps[:, None]).float().view(-1, 1, side, side)


def _convolved(x: Tensor, kernels: Tensor) -> Tensor:
    return F.conv2d(extend(x, kernels.shape[-1] // 2), kernels)


def squash(difference: Tensor) -> Tensor:
    """Bounded, so that a sky looks no different from any other far thing."""
    return 2 * F.softsign(SENSITIVITY * difference)


def colour_distance(difference: Tensor) -> Tensor:
    """(N, 3, ...) to (N, ...), from 0 to 2."""
    return 2 * F.softsign(3 * difference.abs().sum(1))


def gentle_slope(x: Tensor) -> Tensor:
    """(N, 1, H, W) to (N, 2, H, W): along each axis the lesser of the two one-sided slopes, and
    none where they disagree. So the step at an edge does not count as a slope."""
    back, on = parts(differences(x, (-1, -1j, 1, 1j)), (2, 2))
    return on.minimum(-back).relu() - back.minimum(-on).relu()
