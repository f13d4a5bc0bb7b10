"""Interpolated depth plus a correction, predicted in units of the local spread."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from depthlift.core.architectures import MATCH_LEVEL, LiftSettings
from depthlift.nets.lift.diffusion import Diffusion
from depthlift.nets.lift.matching import MATCH_CHANNELS, match_locally
from depthlift.nets.lift.steepening import steepen
from depthlift.nets.normalise import depth_bounds, depth_likeness, depth_statistics, normalise_photo
from depthlift.nets.operators import (
    Prediction,
    at_most,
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


class Maps(NamedTuple):
    """Each (N, 1, H, W). With two surfaces, the second lies a `step` from the first, and a pixel
    lies on it with the logit `side`."""

    confidence_logit: Tensor
    surface: Tensor
    step: Tensor | None = None
    side: Tensor | None = None

    @property
    def depth(self) -> Tensor:
        if self.step is None or self.side is None:
            return self.surface
        return self.surface + self.step * self.side.sigmoid()

    def changed(self, change: Callable[[Tensor], Tensor]) -> Maps:
        return Maps._make(None if plane is None else change(plane) for plane in self)


class Lift(nn.Module):
    def __init__(self, settings: LiftSettings) -> None:
        super().__init__()
        self.settings = settings
        levels = settings.widths, settings.encoder_blocks, settings.decoder_blocks
        self.unet = UNet(FEATURES, 4 if settings.two_surfaces else 2, *levels, settings.shuffles)
        if settings.matching_step:
            self.matches = nn.Conv2d(MATCH_CHANNELS, settings.widths[MATCH_LEVEL], 1)
        if settings.diffusion:
            self.diffusion = Diffusion(settings.widths[0], settings.diffusion)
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
        working = self._working_photo(photo, depth.shape[-2:])
        maps, learnt = self._predict(working, depth, valid, trust)
        enlarged = maps.changed(lambda plane: resize(plane, size))
        sharp = enlarged.depth
        if self.settings.diffusion:
            controls = self.diffusion.controls(learnt, working.shape[-2:])
            sharp = self.diffusion(sharp, photo, trust, controls)
        # Training would only learn to undo it, for the sake of the RMSE.
        if self.settings.steepens and not self.training:
            sharp = steepen(sharp, maps.depth)
        if self.settings.back_projects:
            sharp = back_project(sharp, depth, valid)
        return Prediction(unit * sharp, enlarged.confidence_logit)

    def _working_photo(self, photo: Tensor, depth_size: Sequence[int]) -> Tensor:
        ratio, reduction = self.settings.working_ratio, self.settings.reduction
        size = [(side + reduction - 1) // reduction for side in photo.shape[-2:]]
        if ratio:
            return shrink_smoothly(photo, at_most(size, [ratio * side for side in depth_size]))
        return resize(photo, size)

    def _predict(
        self, photo: Tensor, depth: Tensor, valid: Tensor, trust: Tensor
    ) -> tuple[Maps, Tensor]:
        """The maps at the size of this photo, and the U-Net's last features."""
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
        learnt = self.unet.features(torch.cat(features, 1), hints)
        outputs = self.unet.outputs(learnt)
        correction, logit = outputs[:, :2].split(1, 1)
        level = base + spread * correction
        bounds = depth_bounds(base, cell) if settings.bounded else None

        def bounded(surface: Tensor) -> Tensor:
            return surface.clamp(*bounds) if bounds else surface

        if settings.two_surfaces:
            parting, side = outputs[:, 2:].split(1, 1)
            half_step = spread * (1 + parting)
            first, second = bounded(level - half_step), bounded(level + half_step)
            maps = Maps(logit, first, second - first, 2 * side)
        else:
            maps = Maps(logit, bounded(level))
        return maps.changed(lambda plane: plane[..., :height, :width]), learnt
