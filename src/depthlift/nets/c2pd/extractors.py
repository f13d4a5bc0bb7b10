"""The networks that turn a photo and depth into guidance for CAPO and PCGD."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from depthlift.nets.c2pd.resnet_unet import ResnetUNet
from depthlift.nets.normalise import depth_likeness, depth_statistics, normalise_photo
from depthlift.nets.unet import UNet

MULTIPLE = 16


class Guidance(NamedTuple):
    """Features (N, C, H, W), and the local level and unit in which the operators see depth."""

    features: Tensor
    level: Tensor | float = 0.0
    unit: Tensor | None = None

    def transposed(self) -> Guidance:
        return Guidance._make(part.mT if isinstance(part, Tensor) else part for part in self)


class ResnetExtractor(nn.Module):
    """As released: a ResNet-50 U-Net, run at twice the size."""

    def __init__(self) -> None:
        super().__init__()
        self.unet = ResnetUNet(4, 32)

    def forward(self, photo: Tensor, depth: Tensor) -> Guidance:
        x = torch.cat([photo, depth - depth.mean((2, 3), keepdim=True)], 1)
        doubled = F.interpolate(x, scale_factor=2, mode="bicubic")
        return Guidance(F.avg_pool2d(self.unet(doubled), 2))


class LiteExtractor(nn.Module):
    """A small U-Net on locally normalised input, which lets it learn in minutes."""

    CELL = 8

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.unet = UNet(5, 4, widths, (0, 1, 1, 1), (1, 1, 1))

    def forward(self, photo: Tensor, depth: Tensor) -> Guidance:
        # Depth in 0..1 is lifted clear of 0, because the spread's floor is relative to it.
        offset, spread, _ = depth_statistics(depth + 1, self.CELL)
        guide, shape = normalise_photo(photo, self.CELL), offset / spread
        x = torch.cat([guide, shape, depth_likeness(guide, shape, self.CELL)], 1)
        return Guidance(self.unet(x), depth - offset, spread)
