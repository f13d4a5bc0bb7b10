"""Image filters whose strength differs for each image of a batch (N, C, H, W)."""

import torch
import torch.nn.functional as F
from torch import Tensor

from depthlift.nets.operators import extend, resize, resize_nearest


def blur(x: Tensor, sigma: Tensor) -> Tensor:
    """A Gaussian of `sigma` (N, 1, 1, 1) pixels, as one small matrix product per axis."""

    def matrix(length: int) -> Tensor:
        steps = torch.arange(length, device=x.device)
        exponent = -0.5 * ((steps - steps[:, None]) / sigma.clamp(min=0.05)) ** 2
        # Unclamped, the tails are denormal numbers, which CPUs multiply slowly.
        return exponent.clamp(min=-30).softmax(-1)

    return matrix(x.shape[-2]) @ x @ matrix(x.shape[-1]).mT


def displace(x: Tensor, shift: Tensor, mode: str = "bilinear") -> Tensor:
    """Reads each pixel from `shift` pixels away: (N, 2, H, W) or (N, 2, 1, 1), x then y."""
    height, width = x.shape[-2:]
    columns = (torch.arange(width, device=x.device) + 0.5 + shift[:, 0]) * (2 / width) - 1
    rows = (torch.arange(height, device=x.device)[:, None] + 0.5 + shift[:, 1]) * (2 / height) - 1
    grid = torch.stack(torch.broadcast_tensors(columns, rows), -1)
    return F.grid_sample(x, grid, mode=mode, padding_mode="border", align_corners=False)


def keep_edges(blended: Tensor, nearest: Tensor) -> Tensor:
    """Of depth resampled both ways: slopes stay smooth, and the sides of an edge stay apart."""
    return torch.where((blended - nearest).abs() < 0.005 * nearest, blended, nearest)


def displace_depth(depth: Tensor, shift: Tensor) -> Tensor:
    return keep_edges(displace(depth, shift), displace(depth, shift, "nearest"))


def resize_depth(depth: Tensor, side: int) -> Tensor:
    return keep_edges(resize(depth, (side, side)), resize_nearest(depth, (side, side)))


def local_max(x: Tensor) -> Tensor:
    """The greatest value of each 3x3 window."""
    p = extend(x)
    rows = p[..., :-2].maximum(p[..., 1:-1]).maximum(p[..., 2:])
    return rows[..., :-2, :].maximum(rows[..., 1:-1, :]).maximum(rows[..., 2:, :])
