"""Matching retrieval and selection (eq. 1, 3, 5 and 6), without the hw x hw matrix.

The product of two 3x3 patches is the sum of the products of their three rows, and each row is
shared by three patches. So one row of the depth is multiplied with the whole photo at a time,
and each such product is used three times.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch._higher_order_ops.scan import scan

from depthlift.nets.derivatives import safe_root


class Matches(NamedTuple):
    """For each position, its best positions in the photo and their cosines: (N, h, w, k)."""

    position: Tensor
    score: Tensor


def retrieve(depth: Tensor, photo: Tensor, k: int) -> Matches:
    """The k most similar zero-padded 3x3 patches anywhere in `photo`. Both are (N, C, h, w)."""
    batch, _, height, width = depth.shape
    queries, keys = _patch_rows(depth).transpose(0, 1), _patch_rows(photo).flatten(1, 2).mT
    key_scale = 1 / patch_norms(photo)[:, None]

    def step(earlier: list[Tensor], query: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """`earlier` holds the products of the two rows above, each (N, w, h + 2, w)."""
        top, middle = earlier
        bottom = (query @ keys).float().unflatten(2, top.shape[2:])
        cosine = (top[:, :, :-2] + middle[:, :, 1:-1]).add_(bottom[:, :, 2:]).mul_(key_scale)
        # `scan` may not hand its input on as it is.
        return [middle.clone() if torch.compiler.is_exporting() else middle, bottom], _top_k(
            cosine, k
        )

    blank = [
        depth.new_zeros(batch, width, height + 2, width, dtype=torch.float32) for _ in range(2)
    ]
    # The first two steps only compute products.
    index, score = (rows[2:].transpose(0, 1) for rows in _over_rows(step, blank, queries))
    return Matches(index, score / patch_norms(depth)[..., None])


def select(features: Tensor, matches: Matches) -> Tensor:
    """Each position's matched patches of `features` (N, C, h, w), weighted by the softmax of their
    scores and laid back, with overlaps averaged."""
    batch, _, height, width = features.shape
    table = F.pad(features, [1] * 4).permute(0, 2, 3, 1).flatten(0, 2).float()
    stride = width + 2
    image = torch.arange(batch, device=features.device).view(-1, 1, 1, 1) * (height + 2) * stride
    corner = image + matches.position + 2 * (matches.position // width)
    corner, weight = (F.pad(x, [0, 0, 1, 1, 1, 1]) for x in (corner, matches.score.softmax(-1)))

    # A pixel lies in nine patches, and takes from each match the pixel at the same place in it.
    places, weights = [], []
    for row in range(3):
        for column in range(3):
            window = (
                slice(None),
                slice(2 - row, height + 2 - row),
                slice(2 - column, width + 2 - column),
            )
            places.append(corner[window] + (row * stride + column))
            weights.append(weight[window])
    index, weight = torch.cat(places, -1).flatten(0, 2), torch.cat(weights, -1).flatten(0, 2)
    total = _weighted_rows(table, index, weight / weight.sum(-1, keepdim=True))
    return total.view(batch, height, width, -1).permute(0, 3, 1, 2)


def _patch_rows(x: Tensor) -> Tensor:
    """(N, C, h, w) to every 1x3 strip of the padded image, (N, h + 2, w, 3C)."""
    padded = F.pad(x, [1] * 4).permute(0, 2, 3, 1)
    return torch.cat([padded[:, :, :-2], padded[:, :, 1:-1], padded[:, :, 2:]], -1)


def patch_norms(x: Tensor) -> Tensor:
    """(N, C, h, w) to (N, h, w)."""
    energy = x.float().square().sum(1, keepdim=True)
    return safe_root(9 * F.avg_pool2d(energy, 3, 1, 1))[:, 0]


def _top_k(cosine: Tensor, k: int) -> list[Tensor]:
    """Flat indices and values of the k greatest of each (h, w) map in (N, queries, h, w).

    They lie within the k rows that have the greatest maxima, and a maximum is cheaper than a sort.
    """
    width = cosine.shape[-1]
    rows = cosine.detach().amax(-1).topk(k).indices
    score, place = cosine.gather(2, rows[..., None].expand(-1, -1, -1, width)).flatten(2).topk(k)
    rank = place // width
    return [place + (rows.gather(2, rank) - rank) * width, score]


def _over_rows(step: Callable, carried: list[Tensor], rows: Tensor) -> list[Tensor]:
    """`scan` puts the loop in an exported graph; it would need compiling to run eagerly."""
    if torch.compiler.is_exporting():
        return scan(step, carried, rows)[1]
    found = []
    for row in rows:
        carried, result = step(carried, row)
        found.append(result)
    return list(map(torch.stack, zip(*found, strict=True)))


def _weighted_rows(table: Tensor, index: Tensor, weight: Tensor) -> Tensor:
    """Sums of weighted rows: table (rows, C); index and weight (sums, terms)."""
    if not torch.compiler.is_exporting():
        return F.embedding_bag(index, table, mode="sum", per_sample_weights=weight)
    # ONNX has no such operator, and gathering all the terms at once would take much memory.
    thirds = zip(index.chunk(3, 1), weight.chunk(3, 1), strict=True)
    return reduce(torch.add, ((w[:, None] @ F.embedding(i, table))[:, 0] for i, w in thirds))
