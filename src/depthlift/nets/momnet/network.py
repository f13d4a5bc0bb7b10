"""MOMNet (figure 3): encoders, rounds of matching and aggregation, a pixel-shuffle head."""

from itertools import pairwise, product

import torch
from torch import Tensor, nn

from depthlift.core.architectures import MomnetSettings
from depthlift.nets.directions import Channels, declare, plain, pointing
from depthlift.nets.momnet.moma import Moma
from depthlift.nets.normalise import depth_statistics, normalise_photo
from depthlift.nets.operators import Prediction, extend, fill_holes, magnitude, resize
from depthlift.nets.unet import ResidualBlock

NEIGHBOURHOOD = 5


class Momnet(nn.Module):
    def __init__(self, settings: MomnetSettings) -> None:
        super().__init__()
        self.settings = settings
        self.scale, width = settings.scale, settings.width
        self.photo_encoder = _photo_encoder(width, self.scale)
        self.depth_encoder = nn.Sequential(
            nn.Conv2d(NEIGHBOURHOOD**2, width, 3, padding=1), ResidualBlock(width)
        )
        self.rounds = nn.ModuleList(Moma(settings) for _ in range(settings.iterations))
        self.head = nn.Conv2d(width, self.scale**2, 3, padding=1)
        declare(self.photo_encoder[0], takes=plain(3))
        declare(self.depth_encoder[0], takes=_square(NEIGHBOURHOOD))
        declare(self.head, gives=_square(self.scale))
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)

    def forward(self, photo: Tensor, depth: Tensor, valid: Tensor, trust: Tensor) -> Prediction:
        """photo (N, 3, scale * h, scale * w) in 0..1; depth and valid (N, 1, h, w).

        The result is in the depth camera's frame. MOMNet has no use for trust.
        """
        depth = fill_holes(depth, valid)
        unit = magnitude(depth)
        depth = depth / unit
        _, spread, _ = depth_statistics(depth, cell=1)
        depth_features = self.depth_encoder((_neighbourhoods(depth) - depth) / spread)
        photo_features = self.photo_encoder(normalise_photo(photo, self.scale))
        for moma in self.rounds:
            depth_features, photo_features = moma(depth_features, photo_features)
        detail = torch.pixel_shuffle(self.head(depth_features).float().contiguous(), self.scale)
        size = photo.shape[-2:]
        return Prediction(unit * (resize(depth, size, "bicubic") + resize(spread, size) * detail))


def _photo_encoder(width: int, scale: int) -> nn.Sequential:
    """Strided convolutions down to the depth map's size."""
    halvings = scale.bit_length() - 1
    widths = [3, *(max(width >> left, width // 4) for left in reversed(range(halvings)))]
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Conv2d(inputs, outputs, 4, stride=2, padding=1), nn.ReLU()]
    return nn.Sequential(*layers, nn.Conv2d(width, width, 3, padding=1))


def _square(side: int) -> Channels:
    """Channels that stand for the pixels of a square, row by row."""
    steps = range(1 - side, side, 2)
    return pointing([complex(x, y) for y, x in product(steps, repeat=2)])


def _neighbourhoods(depth: Tensor) -> Tensor:
    """(N, 1, h, w) to each pixel's neighbours as channels."""
    padded, (height, width) = extend(depth, NEIGHBOURHOOD // 2), depth.shape[-2:]
    offsets = product(range(NEIGHBOURHOOD), repeat=2)
    return torch.cat([padded[..., y : y + height, x : x + width] for y, x in offsets], 1)
