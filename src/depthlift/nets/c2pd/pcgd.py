"""PCGD: moves edges, by applying CAPO to the differences along each row and summing them up."""

from functools import reduce

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Pcgd(nn.Module):
    """Pixelwise cross gradient deformation along rows (eq. 9). Transpose the inputs for columns."""

    def __init__(self, operator: nn.Module) -> None:
        super().__init__()
        self.operator = operator

    def forward(self, depth: Tensor, features: Tensor, unit: Tensor | None = None) -> Tensor:
        """depth and unit (N, 1, H, W); features (N, C, H, W)."""
        steps = _steps(depth)
        guide = reduce(torch.add, (_steps(plane).abs() for plane in features.split(1, 1)))
        guide = guide.to(depth.dtype) / features.shape[1]
        unit = None if unit is None else unit[..., 1:]
        rising = self.operator(steps.clamp(min=0), guide, unit)
        falling = self.operator(steps.clamp(max=0), guide, unit)
        # Summing the changes, not the steps, keeps rounding from piling up along the row.
        return depth + F.pad(torch.cumsum(rising + falling - steps, -1), [1, 0])


def _steps(x: Tensor) -> Tensor:
    return x[..., 1:] - x[..., :-1]
