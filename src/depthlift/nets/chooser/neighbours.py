"""Comparing each pixel of a map (N, C, H, W) with those around it."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from depthlift.nets.operators import extend, parts

# A difference of log depth of 1 / this is squashed to half the greatest value.
SENSITIVITY = 15


def ring(reach: int) -> list[complex]:
    """The eight neighbours at this reach, as x + iy."""
    return [reach * complex(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]


def differences(x: Tensor, offsets: Sequence[complex]) -> Tensor:
    """From each pixel of (N, 1, H, W) to its neighbour at each offset: (N, offsets, H, W)."""
    margin = max(int(offset.real) for offset in offsets)
    corners = [(margin + int(offset.imag), margin + int(offset.real)) for offset in offsets]
    padded, (height, width) = extend(x, margin), x.shape[-2:]
    if torch.compiler.is_exporting():
        # One node for dozens. A GPU would round depth in a convolution, so only the graph has it.
        side = 2 * margin + 1
        taps = torch.tensor([top * side + left for top, left in corners])
        places = torch.arange(side * side)
        kernels = (places == taps[:, None]).to(x) - (places == side * side // 2).to(x)
        return F.conv2d(padded, kernels.view(-1, 1, side, side))
    windows = [padded[..., top : top + height, left : left + width] for top, left in corners]
    return torch.cat(windows, 1) - x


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
