"""The structure detector (algorithm 1): keeps a feature map's ridges, and damps its texture."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from depthlift.nets.derivatives import hessian, safe_root
from depthlift.nets.directions import declare, plain

EPSILON = 1e-8


def eigenvalues(x: Tensor) -> tuple[Tensor, Tensor]:
    """Of the Hessian at each pixel of (N, C, H, W), the one of greater magnitude first."""
    xx, yy, xy = hessian(x)
    middle, gap = (xx + yy) / 2, safe_root(((xx - yy) / 2) ** 2 + xy * xy)
    signed_gap = torch.where(middle < 0, -gap, gap)
    return middle + signed_gap, middle - signed_gap


def structure(x: Tensor, alpha: Tensor, beta: Tensor) -> Tensor:
    """The descriptor S of eq. 8."""
    strong, weak = eigenvalues(x)
    awareness = 1 - torch.exp(-strong.abs() / (alpha + EPSILON))
    suppression = torch.exp(-(strong * weak).abs() / (beta + EPSILON))
    return awareness * suppression * (weak < 0)


class StructureDetector(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        inner = width * 7 // 32
        self.compress = nn.Conv2d(width, 1, 1, bias=False)
        # Learnt as logarithms, so that they stay positive.
        self.log_alpha = nn.Parameter(torch.zeros(1))
        self.log_beta = nn.Parameter(torch.zeros(1))
        self.refine = nn.Sequential(
            nn.Conv2d(1, inner, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(inner, inner, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(inner, width, 1),
            nn.Sigmoid(),
        )
        declare(self.compress, gives=plain(1))
        declare(self.refine[0], takes=plain(1))

    def forward(self, features: Tensor) -> Tensor:
        """(N, width, h, w) to the same."""
        normalised = F.layer_norm(features.movedim(1, -1), features.shape[1:2]).movedim(-1, 1)
        compressed = self.compress(normalised).float()
        return (
            self.refine(structure(compressed, self.log_alpha.exp(), self.log_beta.exp())) * features
        )
