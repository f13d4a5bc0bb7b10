"""A U-Net of plain residual blocks that does no convolution at full resolution."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from depthlift.nets.directions import declare, grouped, in_blocks, plain
from depthlift.nets.operators import channels_last


class ResidualBlock(nn.Module):
    def __init__(self, width: int, inner: int | None = None) -> None:
        super().__init__()
        inner = inner or width
        self.first = nn.Conv2d(width, inner, 3, padding=1)
        self.second = nn.Conv2d(inner, width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(torch.relu_(self.first(x)))


def residual_blocks(width: int, count: int, inner: int | None = None) -> nn.Sequential:
    return nn.Sequential(*(ResidualBlock(width, inner) for _ in range(count)))


def start_near_identity(network: nn.Module) -> None:
    """Blocks that start close to the identity learn faster."""
    for block in network.modules():
        if isinstance(block, ResidualBlock):
            block.second.weight.data *= 0.3


class UNet(nn.Module):
    """(N, inputs, H, W) to (N, outputs, H, W), for H and W that divide by `stride`.

    On the way up it `shuffles` channels into pixels, or interpolates, which runs faster.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        widths: Sequence[int],
        encoder_blocks: Sequence[int],
        decoder_blocks: Sequence[int],
        shuffles: bool = True,
    ) -> None:
        super().__init__()
        self.shuffles = shuffles
        self.stride = 2 ** len(widths)
        self.down = nn.ModuleList([nn.Conv2d(inputs, widths[0], 4, stride=2, padding=1)])
        self.down.extend(nn.Conv2d(fine, coarse, 2, stride=2) for fine, coarse in pairwise(widths))
        copies = 4 if shuffles else 1
        self.up = nn.ModuleList(
            nn.Conv2d(coarse, copies * fine, 1) for fine, coarse in pairwise(widths)
        )
        self.enlarge = nn.PixelShuffle(2) if shuffles else nn.Upsample(None, 2, "bilinear")
        self.encoder = nn.ModuleList(map(residual_blocks, widths, encoder_blocks, strict=True))
        self.decoder = nn.ModuleList(map(residual_blocks, widths[:-1], decoder_blocks, strict=True))
        self.head = nn.Conv2d(widths[0], 4 * outputs, 3, padding=1)
        declare(self.down[0], takes=plain(inputs))
        declare(self.head, gives=in_blocks(plain(outputs)))
        if shuffles:
            for up, width in zip(self.up, widths, strict=False):
                declare(up, gives=in_blocks(grouped(width)))

    def forward(self, x: Tensor) -> Tensor:
        return self.outputs(self.features(x))

    def features(self, x: Tensor, hints: Mapping[int, Tensor] | None = None) -> Tensor:
        """At half the size. `hints` are added to the features of their level, before its blocks."""
        x = channels_last(x)
        skips = []
        for level, (down, blocks) in enumerate(zip(self.down, self.encoder, strict=True)):
            x = blocks(down(x) + hints[level] if hints and level in hints else down(x))
            skips.append(x)
        for level in reversed(range(len(self.up))):
            x = self.decoder[level](skips[level] + self.enlarge(self.up[level](x)))
        return x

    def outputs(self, features: Tensor) -> Tensor:
        return torch.pixel_shuffle(self.head(features).float().contiguous(), 2)
