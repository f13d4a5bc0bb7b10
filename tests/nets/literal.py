"""The papers' operators, written straight from their equations with no thought for speed."""

import math

import torch
import torch.nn.functional as F


def capo(module, target, guide):
    """C2PD eq. 1 to 4, with the weights of `module`: shifted copies, then an MLP per window."""
    rows, columns = module.window
    n, (height, width) = rows * columns, target.shape[-2:]
    windows = [
        (..., slice(y, height - rows + 1 + y), slice(x, width - columns + 1 + x))
        for y in range(rows)
        for x in range(columns)
    ]
    seen = torch.stack([plane[window] for plane in (target, guide) for window in windows], -1)
    hidden = F.gelu(F.linear(seen, module.read.weight.flatten(1), module.read.bias))
    a, b, amounts = F.linear(hidden, module.write.weight.flatten(1), module.write.bias).chunk(3, -1)
    side = math.isqrt(n)
    if side * side == n:
        affinity = (a.unflatten(-1, (side, side)) @ b.unflatten(-1, (side, side)).mT).flatten(-2)
    else:
        affinity = a * b
    variation = affinity.softmax(-1) * amounts
    variation = variation - variation.sum(-1, keepdim=True) / n
    result = target.clone()
    for position, window in enumerate(windows):
        result[window] += variation[..., position] / n
    return result


def pcgd(module, depth, features):
    """C2PD eq. 9 along rows, summed up by a triangular matrix."""
    steps = depth.diff(dim=-1)
    guide = features.diff(dim=-1).abs().mean(1, keepdim=True)
    moved = sum(capo(module.operator, steps * side, guide) for side in (steps > 0, steps <= 0))
    width = depth.shape[-1]
    return torch.cat([depth[..., :1], moved], -1) @ depth.new_ones(width, width).triu()


def match(depth, photo, k, rescore=torch.positive):
    """MOMNet eq. 5, 6 and 1: the whole correlation matrix, its top k, gathered patches."""
    queries, keys = (F.unfold(x, 3, padding=1) for x in (depth, photo))
    correlation = F.normalize(queries, dim=1).mT @ F.normalize(keys, dim=1)
    score, position = rescore(correlation).topk(k)
    weights = score.softmax(-1)
    patches = sum(
        keys.gather(2, position[:, None, :, j].expand_as(keys)) * weights[:, None, :, j]
        for j in range(k)
    )
    size = photo.shape[-2:]
    overlaps = F.fold(torch.ones_like(patches[:, :9]), size, 3, padding=1)
    return F.fold(patches, size, 3, padding=1) / overlaps
