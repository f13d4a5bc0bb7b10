"""One round of multi-order matching and aggregation (figures 4 and 5)."""

import torch
from torch import Tensor, nn

from depthlift.core.architectures import MomnetSettings
from depthlift.nets.derivatives import gradient_norm, hessian_norm
from depthlift.nets.momnet.detector import StructureDetector
from depthlift.nets.momnet.matching import retrieve, select
from depthlift.nets.momnet.nearby import NearbyRetrieval
from depthlift.nets.unet import ResidualBlock, residual_blocks

ORDER_MAPS = (torch.positive, gradient_norm, hessian_norm)  # eq. 2 and 4


class Moma(nn.Module):
    def __init__(self, settings: MomnetSettings) -> None:
        super().__init__()
        self.settings = settings
        width = settings.width
        self.photo_block = ResidualBlock(width)
        self.depth_blocks = residual_blocks(width, settings.blocks)
        if reach := settings.reach:
            self.nearby = nn.ModuleDict(
                {str(o): NearbyRetrieval(reach) for o in sorted(settings.orders)}
            )
        if settings.aggregation:
            self.detectors = nn.ModuleList(
                StructureDetector(width) if settings.detector else nn.Identity() for _ in ORDER_MAPS
            )
            self.fuse = nn.Conv2d(4 * width, width, 3, padding=1)

    def forward(self, depth: Tensor, photo: Tensor) -> tuple[Tensor, Tensor]:
        """The next depth and photo features, from these: all (N, width, h, w)."""
        photo = self.photo_block(photo)
        matched = [self._match(order, depth, photo) for order in range(len(ORDER_MAPS))]
        if not self.settings.aggregation:
            return self.depth_blocks(depth + sum(found for found, _ in matched) / 3), photo
        parts = [depth]
        for detector, (found, prompt) in zip(self.detectors, matched, strict=True):
            parts.append(detector(found) if prompt is None else prompt.sigmoid() * detector(found))
        return self.depth_blocks(depth + self.fuse(torch.cat(parts, 1))), photo  # eq. 7

    def _match(self, order: int, depth: Tensor, photo: Tensor) -> tuple[Tensor, Tensor | None]:
        """The matched photo features (eq. 1) and, above order zero, the matched map (eq. 3)."""
        order_map = ORDER_MAPS[order]
        photo_map = order_map(photo)
        if order not in self.settings.orders:
            return photo, photo_map if order else None
        search = self.nearby[str(order)] if self.settings.reach else retrieve
        matches = search(order_map(depth), photo_map, self.settings.top_k)
        if order == 0:
            return select(photo, matches), None
        found, prompt = select(torch.cat([photo, photo_map], 1), matches).chunk(2, 1)
        return found, prompt
