"""C2PD (figure 2): an isovolumetric deformation, then PCGD along rows and along columns."""

from typing import Any

import torch
from torch import Tensor, nn

from depthlift.core.architectures import C2pdSettings
from depthlift.nets.c2pd.capo import Capo, ResidualStandIn
from depthlift.nets.c2pd.extractors import MULTIPLE, LiteExtractor, ResnetExtractor
from depthlift.nets.c2pd.pcgd import Pcgd
from depthlift.nets.operators import Prediction, fill_holes, magnitude, pad_to_multiple, resize


class C2pd(nn.Module):
    def __init__(self, settings: C2pdSettings) -> None:
        super().__init__()
        self.settings = settings
        operator = Capo if settings.operator == "capo" else ResidualStandIn
        branches = range(2 if settings.directions == "unshared" else 1)
        self.first_extractor = _extractor(settings)
        self.isovolumetric = operator((3, 3), 64)
        self.extractors = nn.ModuleList(_extractor(settings) for _ in branches)
        self.pcgd = nn.ModuleList(Pcgd(operator((1, settings.length), 32)) for _ in branches)

    def forward(self, photo: Tensor, depth: Tensor, valid: Tensor, trust: Tensor) -> Prediction:
        """photo (N, 3, H, W) in 0..1; depth and valid (N, 1, h, w). C2PD has no use for trust."""
        height, width = photo.shape[-2:]
        depth = fill_holes(depth, valid)
        low = depth.amin((2, 3), keepdim=True)
        span = (depth.amax((2, 3), keepdim=True) - low).maximum(1e-6 * magnitude(depth))
        depth = resize((depth - low) / span, (height, width), "bicubic")
        photo, depth = pad_to_multiple(photo, MULTIPLE), pad_to_multiple(depth, MULTIPLE)

        features, level, unit = self.first_extractor(photo, depth)
        guide = features.mean(1, keepdim=True).to(depth.dtype)
        depth = level + self.isovolumetric(depth - level, guide, unit)

        directions, deformed = self.settings.directions, []
        if directions != "vertical":
            across = self.extractors[0](photo, depth)
            deformed.append(self.pcgd[0](depth, across.features, across.unit))
        if directions != "horizontal":
            # A symmetric extractor's features turn with its input, which spares a pass.
            known = directions == "shared" and self.settings.symmetric
            down = across.transposed() if known else self.extractors[-1](photo.mT, depth.mT)
            deformed.append(self.pcgd[-1](depth.mT, down.features, down.unit).mT)
        depth = torch.stack(deformed).mean(0)  # eq. 9
        return Prediction(low + span * depth[..., :height, :width])

    def compile(self, **options: Any) -> None:
        """Only the operators: convolutions gain little, for many minutes of compiling."""
        for operator in self.isovolumetric, *self.pcgd:
            operator.compile(**options)


def _extractor(settings: C2pdSettings) -> nn.Module:
    return LiteExtractor(settings.widths) if settings.extractor == "lite" else ResnetExtractor()
