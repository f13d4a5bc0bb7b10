"""C2PD (figure 2): an isovolumetric deformation, then PCGD along rows and along columns."""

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
        self.directions = settings.directions
        extractor = LiteExtractor if settings.extractor == "lite" else ResnetExtractor
        operator = Capo if settings.operator == "capo" else ResidualStandIn
        branches = range(2 if settings.directions == "unshared" else 1)
        self.first_extractor = extractor()
        self.isovolumetric = operator((3, 3), 64)
        self.extractors = nn.ModuleList(extractor() for _ in branches)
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

        deformed = []
        if self.directions != "vertical":
            deformed.append(self._along_rows(0, photo, depth))
        if self.directions != "horizontal":
            deformed.append(self._along_rows(-1, photo.mT, depth.mT).mT)
        depth = torch.stack(deformed).mean(0)  # eq. 9
        return Prediction(low + span * depth[..., :height, :width])

    def _along_rows(self, branch: int, photo: Tensor, depth: Tensor) -> Tensor:
        features, _, unit = self.extractors[branch](photo, depth)
        return self.pcgd[branch](depth, features, unit)
