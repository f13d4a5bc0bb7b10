"""Local normalisation, so that unit, offset and exposure need no learning.

Statistics are taken over 3x3 cells of `cell` photo pixels and interpolated back.
"""

import torch.nn.functional as F
from torch import Tensor

from depthlift.nets.operators import local_mean

PHOTO_VARIANCE_FLOOR = 1e-4
SPREAD_FLOOR = 1e-3
MIX_FLOOR = 0.1
BOUNDS_CELLS = 5


def normalise_photo(photo: Tensor, cell: int) -> Tensor:
    """(N, 3, H, W) in 0..1 to zero local mean and unit local deviation."""
    mean = _window_mean(photo, cell)
    variance = (_window_mean(photo * photo, cell) - mean * mean).mean(1, keepdim=True)
    return (photo - _spread_out(mean, cell)) * _spread_out(
        (variance + PHOTO_VARIANCE_FLOOR).rsqrt(), cell
    )


def depth_statistics(depth: Tensor, cell: int) -> tuple[Tensor, Tensor, Tensor]:
    """For depth (N, 1, H, W): its offset from the local mean, that offset's local RMS (the
    spread), and the log of spread over mean, which tells an edge from noise."""
    mean = _window_mean(depth, cell)
    offset = depth - _spread_out(mean, cell)
    level = mean.abs() + 1e-12
    spread = (_window_mean(offset * offset, cell) + (SPREAD_FLOOR * level) ** 2).sqrt()
    contrast = (spread / level).clamp(max=1).log() / 2 + 2
    return offset, _spread_out(spread, cell), _spread_out(contrast, cell)


def depth_likeness(photo: Tensor, depth: Tensor, cell: int) -> Tensor:
    """The normalised photo's mix of colours that best follows the normalised depth nearby.

    It tells which side of a colour edge is the far one, which convolutions are slow to learn.
    """
    mix = _window_mean(photo * depth, cell)
    mix = mix * (mix.square().sum(1, keepdim=True) + MIX_FLOOR).rsqrt()
    return (photo * _spread_out(mix, cell)).sum(1, keepdim=True)


def depth_bounds(depth: Tensor, cell: int) -> tuple[Tensor, Tensor]:
    """The nearest and farthest depth around each pixel of (N, 1, H, W)."""

    def greatest(x: Tensor) -> Tensor:
        cells = F.max_pool2d(x, cell)
        return _spread_out(F.max_pool2d(cells, BOUNDS_CELLS, 1, BOUNDS_CELLS // 2), cell)

    return -greatest(-depth), greatest(depth)


def _window_mean(x: Tensor, cell: int) -> Tensor:
    return local_mean(F.avg_pool2d(x, cell))


def _spread_out(cells: Tensor, cell: int) -> Tensor:
    return F.interpolate(cells, scale_factor=cell, mode="bilinear")
