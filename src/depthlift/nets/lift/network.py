"""`lift`: interpolated depth plus a correction, predicted in units of the local spread."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from depthlift.core.architectures import MATCH_LEVEL, LiftSettings
from depthlift.nets.lift.matching import MATCH_CHANNELS, match_locally
from depthlift.nets.lift.steepening import steepen
from depthlift.nets.normalise import depth_bounds, depth_likeness, depth_statistics, normalise_photo
from depthlift.nets.operators import (
    Prediction,
    back_project,
    enlarge,
    fill_holes,
    magnitude,
    pad_to_multiple,
    resize,
    resize_nearest,
    shrink_smoothly,
)
from depthlift.nets.unet import UNet, start_near_identity

FEATURES = 9


class Lift(nn.Module):
    def __init__(self, settings: LiftSettings) -> None:
        super().__init__()
        self.settings = settings
        levels = settings.widths, settings.encoder_blocks, settings.decoder_blocks
        self.unet = UNet(FEATURES, 4 if settings.two_surfaces else 2, *levels, settings.shuffles)
        if settings.matching_step:
            self.matches = nn.Conv2d(MATCH_CHANNELS, settings.widths[MATCH_LEVEL], 1)
        start_near_identity(self.unet)
        # An untrained network is plain interpolation.
        for parameter in self.unet.head.parameters():
            nn.init.zeros_(parameter)

    def forward(self, photo: Tensor, depth: Tensor, valid: Tensor, trust: Tensor) -> Prediction:
        """photo (N, 3, H, W) in 0..1; depth and valid (N, 1, h, w), at any ratio to the photo;
        trust, a map of any size: how far the photo's edges can be believed, from 0 to 1."""
        size = photo.shape[-2:]
        depth = fill_holes(depth, valid)
        unit = magnitude(depth)
        depth = depth / unit
        maps = self._predict(self._working_photo(photo, depth.shape[-2:]), depth, valid, trust)
        logit, *enlarged = (resize(plane, size) for plane in maps)
        sharp = _chosen(*enlarged)
        # Training would only learn to undo it, for the sake of the RMSE.
        if self.settings.steepens and not self.training:
            sharp = steepen(sharp, _chosen(*maps[1:]))
        if self.settings.back_projects:
            sharp = back_project(sharp, depth, valid)
        return Prediction(unit * sharp, logit)

    def _working_photo(self, photo: Tensor, depth_size: Sequence[int]) -> Tensor:
        ratio, reduction = self.settings.working_ratio, self.settings.reduction
        size = [(side + reduction - 1) // reduction for side in photo.shape[-2:]]
        if ratio:
            size = [torch.sym_min(a, ratio * b) for a, b in zip(size, depth_size, strict=True)]
            return shrink_smoothly(photo, size)
        return resize(photo, size)

    def _predict(self, photo: Tensor, depth: Tensor, valid: Tensor, trust: Tensor) -> list[Tensor]:
        """At the photo's size: the logit of the confidence and a surface; with two surfaces,
        also the step to the other one, and the logit of lying on that."""
        settings, cell = self.settings, self.settings.cell
        height, width = size = photo.shape[-2:]
        if settings.back_projects:
            base = back_project(back_project(enlarge(depth, size), depth, valid), depth, valid)
        else:
            # Bicubic rings at edges, which would widen the bounds.
            base = resize(depth, size, "bilinear" if settings.bounded else "bicubic")
        planes = photo, base, *(resize_nearest(x, size) for x in (depth, 1 - valid, trust))
        multiple = max(cell, self.unet.stride)
        photo, base, samples, holes, trust = (pad_to_multiple(plane, multiple) for plane in planes)

        offset, spread, contrast = depth_statistics(base, cell)
        guide, shape = normalise_photo(photo, cell) * trust, offset / spread
        likeness = depth_likeness(guide, shape, cell)
        features = guide, shape, likeness, (samples - base) / spread, contrast, holes, 1 - trust
        hints = {}
        if step := settings.matching_step:
            matches = match_locally(likeness, shape, step, 2 ** (MATCH_LEVEL + 1))
            hints[MATCH_LEVEL] = self.matches(matches)
        correction, logit, *choice = self.unet(torch.cat(features, 1), hints).split(1, 1)

        level = base + spread * correction
        surfaces = [level]
        if choice:
            half_step = spread * (1 + choice[0])
            surfaces = [level - half_step, level + half_step]
        if settings.bounded:
            bounds = depth_bounds(base, cell)
            surfaces = [surface.clamp(*bounds) for surface in surfaces]
        maps = [logit, surfaces[0]]
        if choice:
            maps += [surfaces[1] - surfaces[0], 2 * choice[1]]
        return [plane[..., :height, :width] for plane in maps]


def _chosen(surface: Tensor, *other: Tensor) -> Tensor:
    if not other:
        return surface
    step, side = other
    return surface + step * side.sigmoid()
