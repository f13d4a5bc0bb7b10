"""One level's work: each cell takes a mix of its neighbours' depths and of the readings."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from depthlift.nets.chooser.evidence import Readings
from depthlift.nets.chooser.neighbours import colour_distance, differences, gentle_slope, squash
from depthlift.nets.directions import convolution, grouped, plain, pointing
from depthlift.nets.operators import channels_last, parts

READING_OPTIONS = 4
# The head start of keeping the depth as it is, as a logit.
INERTIA = 3.0
LOGIT_LIMIT = 30
# In log depth. Across a wide hole, a slope could otherwise feed on itself from level to level.
GREATEST_RISE = 1.0
# The unit of the free correction: a share of how much the options differ, and a floor.
NUDGE_SHARE, NUDGE_FLOOR = 0.3, 0.003


class Choice(nn.Module):
    """With `compares_colours`, it is also told how alike its neighbours look."""

    def __init__(
        self,
        blocks: nn.Module,
        width: int,
        offsets: Sequence[complex],
        rounds: int,
        compares_colours: bool,
    ) -> None:
        super().__init__()
        self._offsets, self._rounds, self._compares_colours = offsets, rounds, compares_colours
        options = pointing(offsets) + plain(READING_OPTIONS)
        self.look = convolution(options + pointing(offsets) * compares_colours, grouped(width))
        self.blocks = blocks
        self.head = convolution(grouped(width), plain(2) + options)
        for parameter in self.head.parameters():
            parameter.data *= 0.05

    def forward(self, features: Tensor, depth: Tensor, readings: Readings) -> tuple[Tensor, Tensor]:
        """Features (N, width, h, w) and log depth (N, 1, h, w), both brought up to date."""
        moves = self._moves(depth, readings)
        seen = [squash(moves.detach())]
        if self._compares_colours:
            around = differences(readings.colour.flatten(0, 1)[:, None], self._offsets)
            seen.append(colour_distance(around.unflatten(0, (-1, 3))))
        features = self.blocks(features + self.look(channels_last(torch.cat(seen, 1))))
        nudge, stay, logits = parts(self.head(features).float(), (1, 1, moves.shape[1]))
        # A softmax, spelt out: over channels, ONNX Runtime's own takes five times as long.
        odds = (logits - (stay + INERTIA)).clamp(-LOGIT_LIMIT, LOGIT_LIMIT).exp()
        weights = odds / (1 + odds.sum(1, keepdim=True))
        nudge = nudge * (NUDGE_SHARE * moves.detach().abs().mean(1, keepdim=True) + NUDGE_FLOOR)
        for done in range(self._rounds):
            moves = self._moves(depth, readings) if done else moves
            depth = depth + (weights * moves).sum(1, keepdim=True)
        return features, depth + nudge

    def _moves(self, depth: Tensor, readings: Readings) -> Tensor:
        """From the depth to each option. One is the reading carried here along the slope."""
        rise = (gentle_slope(depth.detach()) * readings.way).sum(1, keepdim=True)
        rise = rise.clamp(-GREATEST_RISE, GREATEST_RISE)
        read = readings.mean, readings.mean - rise, readings.least, readings.greatest
        return torch.cat([differences(depth, self._offsets), torch.cat(read, 1) - depth], 1)
