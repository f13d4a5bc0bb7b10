"""Small tensor operators that networks, losses and simulations share. All take (N, C, H, W)."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, cast

import torch
import torch.nn.functional as F
from torch import Tensor

FILL_LEVELS = 5


class Prediction(NamedTuple):
    """Depth (N, 1, H, W) and, from networks that estimate it, the logit of its confidence.

    `drafts` are the coarser depths that led up to it, which training supervises too.
    """

    depth: Tensor
    confidence_logit: Tensor | None = None
    drafts: tuple[Tensor, ...] = ()


def resize(x: Tensor, size: Sequence[int], mode: str = "bilinear") -> Tensor:
    # An exported graph must hold for every size.
    if not torch.compiler.is_exporting() and x.shape[-2:] == tuple(size):
        return x
    return F.interpolate(x, size=tuple(size), mode=mode)


def doubled(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2, mode="bilinear")


def shrink_smoothly(x: Tensor, size: Sequence[int]) -> Tensor:
    """In two steps, since bilinear shrinking skips pixels beyond a factor of two."""
    return resize(resize(x, at_most([2 * side for side in size], x.shape[-2:])), size)


def at_most(size: Sequence[int], limit: Sequence[int]) -> list[int]:
    """Unlike `min`, it leaves an exported graph free to take any size."""
    return cast(list[int], list(map(torch.sym_min, size, limit, strict=True)))


def enlarge(x: Tensor, size: Sequence[int]) -> Tensor:
    """Bicubic is slow; a little of it is enough to hide the grid."""
    return resize(resize(x, [2 * side for side in x.shape[-2:]], "bicubic"), size)


def resize_nearest(x: Tensor, size: Sequence[int]) -> Tensor:
    """By whole rows and columns, which is faster than `nearest-exact` except in a graph."""
    if torch.compiler.is_exporting():
        return F.interpolate(x, size=tuple(size), mode="nearest-exact")
    for axis in (-1, -2):
        centres = 2 * torch.arange(size[axis], device=x.device) + 1
        x = x.index_select(axis, centres * x.shape[axis] // (2 * size[axis]))
    return x


def shrink_bicubic(x: Tensor, size: Sequence[int]) -> Tensor:
    """Pillow's bicubic, which the benchmarks shrink with."""
    return F.interpolate(x, size=tuple(size), mode="bicubic", antialias=True)


def back_project(sharp: Tensor, coarse: Tensor, valid: Tensor) -> Tensor:
    """Brings `sharp` closer to depth that bicubic would shrink to `coarse`."""
    missing = (coarse - shrink_bicubic(sharp, coarse.shape[-2:])) * valid
    return sharp + enlarge(missing, sharp.shape[-2:])


def parts(x: Tensor, channels: Sequence[int]) -> list[Tensor]:
    """`x.split(channels, 1)`, which an exported graph would copy twice."""
    return [x[:, start:end] for start, end in pairwise(accumulate(channels, initial=0))]


def channels_last(x: Tensor) -> Tensor:
    return x.contiguous(memory_format=torch.channels_last)


def extend(x: Tensor, margin: int = 1) -> Tensor:
    return F.pad(x, [margin] * 4, mode="replicate")


def ring(reach: int) -> list[complex]:
    """The eight neighbours at this reach, as x + iy."""
    return [reach * complex(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]


def reach_of(offsets: Sequence[complex]) -> int:
    return max(int(offset.real) for offset in offsets)


def neighbours(x: Tensor, offsets: Sequence[complex]) -> list[Tensor]:
    """For each offset, a map of what lies that far from each pixel."""
    reach, (height, width) = reach_of(offsets), x.shape[-2:]
    corners = [(reach + int(offset.imag), reach + int(offset.real)) for offset in offsets]
    padded = extend(x, reach)
    return [padded[..., top : top + height, left : left + width] for top, left in corners]


def pad_to_multiple(x: Tensor, multiple: int) -> Tensor:
    """Repeats the last row and column until both sides divide by `multiple`."""
    bottom, right = ((side + multiple - 1) // multiple * multiple - side for side in x.shape[-2:])
    if not (torch.compiler.is_exporting() or bottom or right):
        return x
    return F.pad(x, [0, right, 0, bottom], mode="replicate")


def local_mean(x: Tensor) -> Tensor:
    return F.avg_pool2d(extend(x), 3, stride=1)


def masked_mean(x: Tensor, mask: Tensor) -> Tensor:
    """One figure per image, (N,)."""
    return (x * mask).sum((1, 2, 3)) / mask.sum((1, 2, 3)).clamp(min=1)


def magnitude(depth: Tensor) -> Tensor:
    """Each image's mean absolute value, (N, 1, 1, 1). Dividing by it removes the unit."""
    return depth.abs().mean((2, 3), keepdim=True).clamp(min=1e-30)


def fill_holes(depth: Tensor, valid: Tensor) -> Tensor:
    """Push-pull interpolation: holes take the mean of the closest valid pixels, others are kept."""
    pyramid = [torch.cat([torch.where(valid > 0, depth, 0), valid], 1)]
    for _ in range(FILL_LEVELS):
        pyramid.append(F.avg_pool2d(pyramid[-1], 3, stride=2, padding=1))
    total, weight = pyramid[0].mean((2, 3), keepdim=True).split(1, 1)
    filled = total / weight.clamp(min=1e-12)
    for level in reversed(pyramid):
        total, weight = level.split(1, 1)
        around = resize(filled, level.shape[-2:])
        filled = torch.where(weight > 0, total / weight.clamp(min=1e-12), around)
    return filled
