"""`lift`: interpolated depth plus a correction, predicted in units of the local spread."""

import torch
from torch import Tensor, nn

from depthlift.core.architectures import LiftSettings
from depthlift.nets.normalise import depth_bounds, depth_likeness, depth_statistics, normalise_photo
from depthlift.nets.operators import (
    Prediction,
    fill_holes,
    magnitude,
    pad_to_multiple,
    resize,
    resize_nearest,
)
from depthlift.nets.unet import UNet


class Lift(nn.Module):
    def __init__(self, settings: LiftSettings) -> None:
        super().__init__()
        self.settings = settings
        self.unet = UNet(9, 2, settings.widths, settings.encoder_blocks, settings.decoder_blocks)
        # An untrained network is plain interpolation.
        for parameter in self.unet.head.parameters():
            nn.init.zeros_(parameter)

    def forward(self, photo: Tensor, depth: Tensor, valid: Tensor, trust: Tensor) -> Prediction:
        """photo (N, 3, H, W) in 0..1; depth and valid (N, 1, h, w), at any ratio to the photo;
        trust, a map of any size: how far the photo's edges can be believed, from 0 to 1."""
        cell, bounded = self.settings.cell, self.settings.bounded
        height, width = size = photo.shape[-2:]
        depth = fill_holes(depth, valid)
        unit = magnitude(depth)
        depth = depth / unit
        planes = (
            photo,
            # Bicubic rings at edges, which would widen the bounds.
            resize(depth, size, "bilinear" if bounded else "bicubic"),
            resize_nearest(depth, size),
            resize_nearest(1 - valid, size),
            resize_nearest(trust, size),
        )
        multiple = max(cell, self.unet.stride)
        photo, base, samples, holes, trust = (pad_to_multiple(plane, multiple) for plane in planes)

        offset, spread, contrast = depth_statistics(base, cell)
        guide, shape = normalise_photo(photo, cell) * trust, offset / spread
        features = (
            guide,
            shape,
            depth_likeness(guide, shape, cell),
            (samples - base) / spread,
            contrast,
            holes,
            1 - trust,
        )
        correction, confidence_logit = self.unet(torch.cat(features, 1)).split(1, 1)

        sharp = base + spread * correction
        if bounded:
            sharp = sharp.clamp(*depth_bounds(base, cell))
        return Prediction(
            unit * sharp[..., :height, :width], confidence_logit[..., :height, :width]
        )
