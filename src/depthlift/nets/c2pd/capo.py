"""CAPO: moves depth between the positions of each window, and conserves its sum."""

import math
from collections.abc import Iterator
from functools import reduce
from itertools import product

import torch
import torch.nn.functional as F
from torch import Tensor, nn

BAND_ACTIVATIONS = 1_000_000


class Capo(nn.Module):
    """The continuity-constrained asymmetrical pixelwise operation, for any window.

    The paper's MLP reads each window's target values and then its guide values, row by row: the
    weights of a convolution.
    """

    def __init__(self, window: tuple[int, int], hidden: int) -> None:
        super().__init__()
        self.window = window
        self.read = nn.Conv2d(2, hidden, window)
        self.write = nn.Conv2d(hidden, 3 * math.prod(window), 1)

    def forward(self, target: Tensor, guide: Tensor, unit: Tensor | None = None) -> Tensor:
        """All (N, 1, H, W). With `unit`, the MLP reads and writes the target in that local unit."""
        rows, columns = self.window
        seen = torch.cat([target if unit is None else target / unit, guide], 1)
        bands = _bands(seen, BAND_ACTIVATIONS // self.read.out_channels, overlap=rows - 1)
        variation = torch.cat([self._variation(band) for band in bands], 2)
        if unit is not None:
            variation = variation * F.avg_pool2d(unit, self.window, stride=1)
        shares = (
            F.pad(share, [column, columns - 1 - column, row, rows - 1 - row])
            for share, (row, column) in zip(variation.split(1, 1), self._positions(), strict=True)
        )
        return target + reduce(torch.add, shares) / (rows * columns)  # eq. 4

    def _variation(self, seen: Tensor) -> Tensor:
        """What each window moves to each of its n positions: (N, n, windows down, across)."""
        height, width = seen.shape[2] - self.window[0] + 1, seen.shape[3] - self.window[1] + 1
        values = [seen[..., y : y + height, x : x + width] for y, x in self._positions()]
        hidden = F.gelu(_layer(self.read, torch.stack(values, 2).flatten(1, 2).flatten(2)))  # eq. 1
        first, second, amounts = _layer(self.write, hidden).to(seen.dtype).chunk(3, 1)
        variation = _affinity(first, second).softmax(1) * amounts  # eq. 2
        return (variation - variation.mean(1, keepdim=True)).unflatten(2, (height, width))  # eq. 3

    def _positions(self) -> Iterator[tuple[int, ...]]:
        return product(*map(range, self.window))


class ResidualStandIn(nn.Module):
    """The paper's ablation: a residual block with CAPO's reach and about its parameter count."""

    def __init__(self, window: tuple[int, int], hidden: int) -> None:
        super().__init__()
        size = math.prod(window)
        width = round((hidden * (5 * size + 1) + 3 * size) / (3 * size + 1))
        self.read = nn.Conv2d(2, width, window)
        self.write = nn.Conv2d(width, 1, window, padding=(window[0] - 1, window[1] - 1))

    def forward(self, target: Tensor, guide: Tensor, unit: Tensor | None = None) -> Tensor:
        seen = torch.cat([target if unit is None else target / unit, guide], 1)
        change = self.write(F.gelu(self.read(seen.contiguous(memory_format=torch.channels_last))))
        return target + (change if unit is None else change * unit)


def _bands(x: Tensor, pixels: int, overlap: int) -> list[Tensor]:
    """Rows of `x`, few enough for the MLP to stay in a CPU's cache: it is bound by memory."""
    if x.is_cuda or torch.compiler.is_compiling():
        return [x]
    rows = max(1, pixels // (len(x) * x.shape[3]))
    return [x[:, :, top : top + rows + overlap] for top in range(0, x.shape[2] - overlap, rows)]


def _layer(conv: nn.Conv2d, x: Tensor) -> Tensor:
    """`conv` on windows laid out as planes, (N, values, windows), and with planes as its result."""
    assert conv.bias is not None
    return torch.baddbmm(conv.bias[:, None], conv.weight.flatten(1).expand(len(x), -1, -1), x)


def _affinity(first: Tensor, second: Tensor) -> Tensor:
    """Per window, the entries of A times B transposed, from channels (N, n, windows).

    Where n is not a square, the paper multiplies entry by entry instead.
    """
    side = math.isqrt(first.shape[1])
    if side * side != first.shape[1]:
        return first * second
    a, b = first.unflatten(1, (side, side)), second.unflatten(1, (side, side))
    # Whole planes at a time: a matrix product per pixel is far slower.
    terms = (x[:, :, None] * y[:, None] for x, y in zip(a.unbind(2), b.unbind(2), strict=True))
    return reduce(torch.add, terms).flatten(1, 2)
