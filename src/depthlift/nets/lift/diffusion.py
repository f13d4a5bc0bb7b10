"""Letting depth flow between neighbours of like brightness, at the photo's full size.

Convolutions are slow to learn an outline to the pixel, and may work on a smaller picture. So they
only steer: they say how much the photo counts, how much the depth, and how much flow is kept.
Neighbours are kept in lists, which ONNX Runtime works through three times as fast as a stack.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

import torch
from torch import Tensor, nn

from depthlift.nets.directions import convolution, grouped, plain
from depthlift.nets.operators import doubled, neighbours, parts, resize, resize_nearest, ring

CONTROLS = 4
PASSES = 3
LUMA = 0.299, 0.587, 0.114
# Differences under these are noise: of brightness squared, and of depth as a share of itself.
CONTRAST_FLOOR, GAP_FLOOR = 1e-5, 1e-3
MAX_LOGIT = 30


class Diffusion(nn.Module):
    """One round for each of `reaches`, the distance to a pixel's eight neighbours."""

    def __init__(self, width: int, reaches: Sequence[int]) -> None:
        super().__init__()
        self.reaches = reaches
        self.hidden = nn.Conv2d(width, width, 1)
        self.head = convolution(grouped(width), plain(CONTROLS * len(reaches)))
        # Untrained, it changes nothing.
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)

    def controls(self, features: Tensor, size: Sequence[int]) -> Tensor:
        """The features are of half that size, and padded."""
        small = 4 * self.head(self.hidden(features).relu()).float().contiguous()
        return doubled(small)[..., : size[0], : size[1]]

    def forward(self, depth: Tensor, photo: Tensor, trust: Tensor, controls: Tensor) -> Tensor:
        """The depth is of the photo's size; trust and controls are of any."""
        size = photo.shape[-2:]
        trust = resize_nearest(trust, size)
        brightness = _total(map(torch.mul, parts(photo, [1, 1, 1]), LUMA, strict=True))
        rounds = parts(controls, [CONTROLS] * len(self.reaches))
        for reach, steering in zip(self.reaches, rounds, strict=True):
            kept, by_contrast, by_gap, by_step = (
                resize(control, size) for control in parts(steering, [1] * CONTROLS)
            )
            photo_logits = _photo_logits(brightness, reach, trust * (2 + by_contrast))
            depth_logits = _depth_logits(depth.detach(), reach, by_gap, by_step)
            logits = map(torch.add, photo_logits, depth_logits, strict=True)
            weights = [logit.clamp(-MAX_LOGIT, MAX_LOGIT).exp() for logit in logits]
            depth = depth + kept / 2 * (_flow(depth, reach, weights) - depth)
        return depth


def _photo_logits(brightness: Tensor, reach: int, by_contrast: Tensor) -> list[Tensor]:
    contrasts = [step * step for step in _steps(brightness, reach)]
    gain = -by_contrast / (_total(contrasts) / len(contrasts) + CONTRAST_FLOOR)
    return [gain * contrast for contrast in contrasts]


def _depth_logits(depth: Tensor, reach: int, by_gap: Tensor, by_step: Tensor) -> list[Tensor]:
    """`by_gap` favours neighbours of like depth, and `by_step` those of less."""
    steps = _steps(depth, reach)
    gaps = [step.abs() for step in steps]
    unit = _total(gaps) / len(gaps) + GAP_FLOOR * depth.abs() + 1e-9
    gap_gain, step_gain = -by_gap / unit, -by_step / unit
    return [gap_gain * gap + step_gain * step for gap, step in zip(gaps, steps, strict=True)]


def _flow(depth: Tensor, reach: int, weights: Sequence[Tensor]) -> Tensor:
    total_weight = _total(weights)
    for _ in range(PASSES):
        weighted = map(torch.mul, weights, neighbours(depth, ring(reach)), strict=True)
        depth = _total(weighted) / total_weight
    return depth


def _steps(plane: Tensor, reach: int) -> list[Tensor]:
    return [neighbour - plane for neighbour in neighbours(plane, ring(reach))]


def _total(planes: Iterable[Tensor]) -> Tensor:
    return reduce(torch.add, planes)
