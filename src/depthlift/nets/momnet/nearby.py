"""Our departure from the paper's retrieval: a search around each patch, which prefers near matches.

A patch of depth is so plain that hundreds of places in a photo resemble it as much as its own.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from depthlift.nets.momnet.matching import Matches, patch_norms

FIRST_GAIN = 4.0
# The score of a place outside the photo: low, yet finite in float16.
OUTSIDE = -1e4


class NearbyRetrieval(nn.Module):
    """A match scores its cosine times a gain, less its distance times a pull. Both are learnt."""

    def __init__(self, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.log_gain = nn.Parameter(torch.tensor([FIRST_GAIN]).log())
        self.log_pull = nn.Parameter(torch.zeros(1))

    def forward(self, depth: Tensor, photo: Tensor, k: int) -> Matches:
        """The k best zero-padded 3x3 patches of `photo` within reach. Both are (N, C, h, w)."""
        height, width = depth.shape[-2:]
        shifts = torch.arange(-self.reach, self.reach + 1, device=depth.device)
        rows = torch.arange(height, device=depth.device)[:, None] + shifts
        columns = torch.arange(width, device=depth.device)[:, None] + shifts
        # Each is (h, w, shifts down, shifts across).
        rows, columns = rows[:, None, :, None], columns[:, None]
        inside = ((rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)).flatten(2)
        places = (rows * width + columns).flatten(2) * inside

        norms = patch_norms(photo).flatten(1)[:, places] * patch_norms(depth)[..., None]
        cosine = 9 * F.avg_pool2d(self._products(depth, photo), 3, 1, 1).movedim(1, -1) / norms
        distance = (shifts[:, None] ** 2 + shifts**2).flatten().sqrt()
        scores = self.log_gain.exp() * cosine - self.log_pull.exp() * distance
        score, shift = torch.where(inside, scores, OUTSIDE).topk(k)
        return Matches(places.expand_as(scores).gather(-1, shift), score)

    def _products(self, depth: Tensor, photo: Tensor) -> Tensor:
        """Of each depth pixel with the photo's pixels around it, (N, shifts, h, w). Whole rows are
        multiplied, which is faster than picking the pixels first."""
        (height, width), side = depth.shape[-2:], 2 * self.reach + 1
        queries, keys = depth.movedim(1, -1), F.pad(photo, [self.reach] * 4).transpose(1, 2)
        band = torch.arange(width, device=depth.device)[:, None] + torch.arange(
            side, device=depth.device
        )
        band = band.expand(len(depth), height, -1, -1)
        rows = [(queries @ keys[:, top : top + height]).gather(-1, band) for top in range(side)]
        return torch.cat(rows, -1).float().movedim(-1, 1)
