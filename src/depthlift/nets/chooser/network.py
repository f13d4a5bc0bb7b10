"""A U-Net that carries log depth from coarse to fine, choosing among nearby depths."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from depthlift.core.architectures import HINT_CHANNELS, ChooserSettings
from depthlift.nets.chooser.choice import Choice
from depthlift.nets.chooser.evidence import (
    CELL_FEATURES,
    PIXEL_FEATURES,
    Evidence,
    Placed,
    gather_evidence,
    place_inputs,
)
from depthlift.nets.chooser.finish import Finish, Rule, choose_sides, keep_readings
from depthlift.nets.directions import convolution, grouped, plain
from depthlift.nets.operators import (
    Prediction,
    channels_last,
    doubled,
    pad_to_multiple,
    resize,
    resize_nearest,
    shrink_smoothly,
)
from depthlift.nets.unet import residual_blocks, start_near_identity

STRIDE = 32
HINTED_LEVELS = (2, 3)
# Depth that reaches 0 is raised until its least value is this share of its mean.
LEAST_SHARE = 0.1
# A photo with a longer side is halved, but not below this, before its colours are looked at.
DETAIL_SIDE = 1024


class Chooser(nn.Module):
    def __init__(self, settings: ChooserSettings) -> None:
        super().__init__()
        self.settings = settings
        self.trunk = Trunk(settings)

    def forward(
        self,
        photo: Tensor,
        depth: Tensor,
        valid: Tensor,
        trust: Tensor,
        hints: Tensor | None = None,
    ) -> Prediction:
        """photo (N, 3, H, W) in 0..1; depth and valid (N, 1, h, w), at any ratio to the photo;
        trust, a map of any size: how far the photo's edges can be believed, from 0 to 1; hints
        (N, HINT_CHANNELS, ., .): DINOv2's features of the photo, for a `hinted` network."""
        size = photo.shape[-2:]
        cells, detail = self._cells_and_detail(photo, depth)
        log_depth, offset, unit = _in_logs(depth, valid)
        photo = resize(photo, detail)
        working = shrink_smoothly(photo, [2 * side for side in cells])
        placed = place_inputs(working, log_depth, valid, trust, STRIDE)
        if hints is not None:
            hints = hints * (trust.amax((2, 3), keepdim=True) > 0)
        sharp, rule, logs = self._sharpen(placed, hints, cells, photo, size)
        sharp = self._with_readings(sharp, rule, log_depth, valid)
        drafts = tuple(draft.exp() * unit - offset for draft in logs) if self.training else ()
        if not self.training:
            sharp = sharp.relu().minimum(log_depth.amax((2, 3), keepdim=True))
        return Prediction(sharp.exp() * unit - offset, resize(rule.confidence_logit, size), drafts)

    def compile(self, **options: Any) -> None:
        """Only the part whose shapes are the same at every ratio, so that once is enough."""
        vars(self)["_sharpen"] = torch.compile(self._sharpen, **options)

    def _sharpen(
        self,
        placed: Placed,
        hints: Tensor | None,
        cells: Sequence[int],
        photo: Tensor,
        size: Sequence[int],
    ) -> tuple[Tensor, Rule, list[Tensor]]:
        """Log depth, the rule that made it, and the drafts."""
        rule, drafts = self.trunk(gather_evidence(placed), hints, cells)
        rule = Rule(*(plane[..., : cells[0], : cells[1]] for plane in rule))
        steepness = 1 if self.training else self.settings.steepness
        return choose_sides(rule, photo, size, steepness), rule, drafts

    def _with_readings(self, sharp: Tensor, rule: Rule, log_depth: Tensor, valid: Tensor) -> Tensor:
        def kept(sharp: Tensor, keep: Tensor, keep_outlier: Tensor, *given: Tensor) -> Tensor:
            readings = (resize_nearest(plane, sharp.shape[-2:]) for plane in given)
            return keep_readings(sharp, keep, keep_outlier, *readings)

        planes = sharp, rule.keep, rule.keep_outlier, log_depth, valid
        if self.settings.keeps_up_to is None:
            return kept(*planes)
        keeps = sharp.shape[-1] <= self.settings.keeps_up_to * valid.shape[-1]
        if torch.compiler.is_exporting():
            return torch.cond(keeps, kept, lambda sharp, *_: sharp.clone(), planes)
        return kept(*planes) if keeps else sharp

    def _cells_and_detail(self, photo: Tensor, depth: Tensor) -> tuple[list[int], list[int]]:
        """Half the working size, and the size at which the photo's colours are looked at.
        Training takes its crops as they are, whatever their ratio."""
        settings = self.settings
        size, given = (
            torch.stack([torch.full((), n) for n in x.shape[-2:]]) for x in (photo, depth)
        )
        cells, detail = (size - 1) // (2 * settings.reduction) + 1, size
        if not self.training:
            least = settings.least_side * size // (2 * size.max())
            cells = cells.minimum(least.maximum((settings.working_ratio * given + 1) // 2))
            enough = (DETAIL_SIDE * size // size.max()).maximum(size // 2).maximum(2 * cells)
            detail = size.minimum(enough)
        # Tensors hide these formulas from the exporter, which would spend minutes on their algebra.
        sides = torch.cat([cells, detail]).tolist()
        if torch.compiler.is_exporting():
            for side in sides:
                torch._check(side > STRIDE)
        return sides[:2], sides[2:]


class Trunk(nn.Module):
    """All that learns."""

    def __init__(self, settings: ChooserSettings) -> None:
        super().__init__()
        widths, inner = settings.widths, settings.inner_widths
        self.from_pixels = convolution(plain(PIXEL_FEATURES), grouped(widths[0]), 4, 2)
        self.from_cells = convolution(plain(CELL_FEATURES), grouped(widths[0]), 3)
        self.down = nn.ModuleList(nn.Conv2d(a, b, 2, stride=2) for a, b in pairwise(widths))
        levels = widths, settings.encoder_blocks, inner
        self.encoder = nn.ModuleList(map(residual_blocks, *levels, strict=True))
        self.up = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(widths))
        self.choices = nn.ModuleList(Choice(settings, level) for level in range(len(widths) - 1))
        self.finish = Finish(widths[0])
        start_near_identity(self)
        if settings.hinted:
            self._hint_widths = [widths[level] for level in HINTED_LEVELS]
            # Not a convolution, which symmetric training would tie: hints have no mirror images.
            self.from_hints = nn.Linear(HINT_CHANNELS, sum(self._hint_widths), bias=False)
            nn.init.zeros_(self.from_hints.weight)

    def forward(
        self, evidence: Evidence, hints: Tensor | None, cells: Sequence[int]
    ) -> tuple[Rule, list[Tensor]]:
        """The rule for the output, and each level's draft of the log depth."""
        return self._decide(evidence, self._encode(evidence, self._hints(hints, cells)))

    def _hints(self, hints: Tensor | None, cells: Sequence[int]) -> dict[int, Tensor]:
        """What to add to the features of each hinted level."""
        if hints is None:
            return {}
        parts = self.from_hints(hints.movedim(1, -1)).movedim(-1, 1).split(self._hint_widths, 1)
        return {
            level: pad_to_multiple(
                resize(part, [(side - 1) // 2**level + 1 for side in cells]), STRIDE // 2 >> level
            )
            for level, part in zip(HINTED_LEVELS, parts, strict=True)
        }

    def _encode(self, evidence: Evidence, hints: dict[int, Tensor]) -> list[Tensor]:
        x = self.from_pixels(channels_last(evidence.pixels))
        levels = [self.encoder[0](x + self.from_cells(channels_last(evidence.cells)))]
        for level, down in enumerate(self.down, 1):
            x = down(levels[-1])
            levels.append(self.encoder[level](x + hints[level] if level in hints else x))
        return levels

    def _decide(self, evidence: Evidence, levels: list[Tensor]) -> tuple[Rule, list[Tensor]]:
        readings = [evidence.readings]
        for _ in self.choices[1:]:
            readings.append(readings[-1].halved())
        features = levels[-1]
        drafts: list[Tensor] = []
        for level in reversed(range(len(self.choices))):
            depth = doubled(drafts[-1]) if drafts else readings[level].mean
            features = levels[level] + doubled(self.up[level](features))
            features, depth = self.choices[level](features, depth, readings[level])
            drafts.append(depth)
        return self.finish(features, depth, evidence), drafts


def _in_logs(depth: Tensor, valid: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The log of `(depth + offset) / unit`, which is 0 at the least reading and in the holes;
    and that offset and unit, each (N, 1, 1, 1)."""
    read = valid > 0
    least = torch.where(read, depth, torch.finfo(depth.dtype).max).amin((2, 3), keepdim=True)
    above = torch.where(read, depth - least, 0)
    mean = above.sum((2, 3), keepdim=True) / valid.sum((2, 3), keepdim=True).clamp(min=1)
    unit = torch.where(least > 0, least, (LEAST_SHARE * (mean - least / 100)).clamp(min=1e-30))
    return (above / unit + 1).log(), unit - least, unit
