"""From cells to pixels. A pixel lies on the near or the far surface around it, as its colour
says, unless it keeps its own reading. No convolution runs at the output's size."""

from collections.abc import Sequence
from typing import NamedTuple

import torch.nn.functional as F
from torch import Tensor, nn

from depthlift.nets.chooser.evidence import Evidence
from depthlift.nets.chooser.neighbours import SENSITIVITY, differences, squash
from depthlift.nets.directions import convolution, grouped, plain, pointing
from depthlift.nets.operators import channels_last, local_mean, parts, resize, ring


class Rule(NamedTuple):
    """Per cell (N, 1, h, w), to be interpolated. A pixel's log depth is `near`, plus `step` with
    the logit `side + by_colour . colour`, where `by_colour` has 3 channels. It keeps its reading
    with the logit `keep`, plus up to `keep_outlier` as that reading differs."""

    near: Tensor
    step: Tensor
    side: Tensor
    by_colour: Tensor
    keep: Tensor
    keep_outlier: Tensor
    confidence_logit: Tensor


class Finish(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.look = convolution(pointing(ring(1)), grouped(width))
        self.head = convolution(grouped(width), plain(9))
        for parameter in self.head.parameters():
            parameter.data *= 0.05

    def forward(self, features: Tensor, depth: Tensor, evidence: Evidence) -> Rule:
        fixed, colour = depth.detach(), evidence.readings.colour
        around = differences(fixed, ring(1))
        features = (features + self.look(channels_last(squash(around)))).relu()
        outputs = parts(self.head(features).float(), (1, 1, 1, 3, 1, 1, 1))
        tear, side, follow, tint, keep, keep_outlier, confidence = outputs

        nearer = (-around).amax(1, keepdim=True).relu()
        farther = around.amax(1, keepdim=True).relu()
        tear = (2 * tear).sigmoid()
        # The way that colour changes where depth grows.
        trend = local_mean(colour * fixed) - local_mean(colour) * local_mean(fixed)
        trend = trend / (nearer + farther + 1e-3) * evidence.gain
        trend = trend * (trend.square().sum(1, keepdim=True) + 0.01).rsqrt()
        by_colour = ((1 + 2 * follow) * trend + tint) * evidence.gain
        side = 4 * side + 3 * (nearer - farther) / (nearer + farther + 1e-4)
        return Rule(
            near=depth - tear * nearer,
            step=tear * (nearer + farther),
            side=side - (by_colour * (local_mean(colour) + 0.5)).sum(1, keepdim=True),
            by_colour=by_colour,
            keep=4 * keep - 1,
            keep_outlier=4 * keep_outlier,
            confidence_logit=2 * confidence,
        )


def choose_sides(rule: Rule, photo: Tensor, size: Sequence[int], steepness: float) -> Tensor:
    """Log depth at `size`. The photo may be smaller: the logit is enlarged, so edges stay sharp."""
    side, by_colour = (resize(steepness * x, photo.shape[-2:]) for x in (rule.side, rule.by_colour))
    side = resize(side + (by_colour * photo).sum(1, keepdim=True), size)
    return resize(rule.near, size) + resize(rule.step, size) * side.sigmoid()


def keep_readings(
    depth: Tensor, keep: Tensor, keep_outlier: Tensor, reading: Tensor, read: Tensor
) -> Tensor:
    """Log `depth`, moved to its `reading`s as far as the rule says. `read` is their mask."""
    keep, keep_outlier = (resize(x, depth.shape[-2:]) for x in (keep, keep_outlier))
    miss = reading - depth
    keep = keep + keep_outlier * F.softsign(SENSITIVITY * miss.detach().abs())
    return depth + miss * read * keep.sigmoid()
