"""One level's work: each cell takes a mix of its neighbours' depths and of the readings."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from depthlift.core.architectures import ChooserSettings
from depthlift.nets.chooser.evidence import Readings
from depthlift.nets.chooser.neighbours import (
    colour_distance,
    differences,
    gentle_slope,
    rises,
    squash,
)
from depthlift.nets.directions import Channels, convolution, grouped, plain, pointing
from depthlift.nets.operators import channels_last, parts, ring
from depthlift.nets.unet import residual_blocks

READING_OPTIONS = 4
# The head start of keeping the depth as it is, as a logit.
INERTIA = 3.0
LOGIT_LIMIT = 30
# In log depth. Across a wide hole, a slope could otherwise feed on itself from level to level.
GREATEST_RISE, GREATEST_SLOPE = 1.0, 0.15
# A slope fades at the rim of a hole, so a neighbour's may count for more than its face value.
MOST_HEED = 2.5
# The unit of the free correction: a share of how much the options differ, and a floor.
NUDGE_SHARE, NUDGE_FLOOR = 0.3, 0.003
# Options that differ by much less than this are not magnified any further.
LEAST_SPREAD = 0.003


class Choice(nn.Module):
    """`level` 0 is the finest. It has most cells by far, so it weighs fewer options, and neither
    compares its neighbours' colours nor follows their slopes."""

    def __init__(self, settings: ChooserSettings, level: int) -> None:
        super().__init__()
        width, coarse = settings.widths[level], level > 0
        self._offsets = offsets = ring(1) + ring(3) if coarse else ring(2)
        self._rounds, self._compares_colours = settings.rounds[level], coarse
        self._sees_proportions = settings.sees_proportions
        options = _options(offsets)
        seen = options + pointing(offsets) * coarse + _options(offsets) * settings.sees_proportions
        self.look = convolution(seen, grouped(width))
        self.blocks = residual_blocks(
            width, settings.decoder_blocks[level], settings.inner_widths[level]
        )
        self.head = convolution(grouped(width), plain(2) + options)
        follows_slopes = coarse and settings.follows_slopes
        self.follow = convolution(grouped(width), pointing(offsets)) if follows_slopes else None
        for parameter in self.head.parameters():
            parameter.data *= 0.05
        for parameter in self.follow.parameters() if self.follow else ():
            parameter.data.zero_()

    def forward(self, features: Tensor, depth: Tensor, readings: Readings) -> tuple[Tensor, Tensor]:
        """Features (N, width, h, w) and log depth (N, 1, h, w), both brought up to date."""
        moves, slope = self._moves(depth, readings)
        seen = [squash(moves.detach())]
        if self._compares_colours:
            around = differences(readings.colour.flatten(0, 1)[:, None], self._offsets)
            seen.append(colour_distance(around.unflatten(0, (-1, 3))))
        spread = moves.detach().abs().mean(1, keepdim=True)
        if self._sees_proportions:
            seen.append(moves.detach() * (0.5 / (spread + LEAST_SPREAD)))
        features = self.blocks(features + self.look(channels_last(torch.cat(seen, 1))))
        nudge, stay, logits = parts(self.head(features).float(), (1, 1, moves.shape[1]))
        # A softmax, spelt out: over channels, ONNX Runtime's own takes five times as long.
        odds = (logits - (stay + INERTIA)).clamp(-LOGIT_LIMIT, LOGIT_LIMIT).exp()
        weights = odds / (1 + odds.sum(1, keepdim=True))
        nudge = nudge * (NUDGE_SHARE * spread + NUDGE_FLOOR)
        if self.follow:
            heed = MOST_HEED * F.softsign(self.follow(features).float())
            heed = heed * weights[:, : len(self._offsets)]
        for done in range(self._rounds):
            moves, slope = self._moves(depth, readings) if done else (moves, slope)
            depth = depth + (weights * moves).sum(1, keepdim=True)
            if self.follow:
                depth = depth + (heed * rises(slope, self._offsets)).sum(1, keepdim=True)
        return features, depth + nudge

    def _moves(self, depth: Tensor, readings: Readings) -> tuple[Tensor, Tensor]:
        """From the depth to each option, and the depth's slope. One option is the reading,
        carried here along that slope."""
        slope = gentle_slope(depth.detach())
        rise = (slope * readings.way).sum(1, keepdim=True).clamp(-GREATEST_RISE, GREATEST_RISE)
        read = readings.mean, readings.mean - rise, readings.least, readings.greatest
        moves = torch.cat([differences(depth, self._offsets), torch.cat(read, 1) - depth], 1)
        return moves, slope.clamp(-GREATEST_SLOPE, GREATEST_SLOPE)


def _options(offsets: Sequence[complex]) -> Channels:
    return pointing(offsets) + plain(READING_OPTIONS)
