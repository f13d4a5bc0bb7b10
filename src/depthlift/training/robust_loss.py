"""A loss on log depth that levels off, and so is least on either surface, never between two."""

import torch
import torch.nn.functional as F
from torch import Tensor

from depthlift.nets.operators import Prediction, masked_mean, resize_nearest
from depthlift.training.batches import Batch

# Errors are shares of the depth. Each term grows more slowly past its scale.
WIDE_SCALE, NARROW_SCALE, NARROW_WEIGHT = 0.1, 0.015, 0.03
RIPPLE_SCALE, RIPPLE_WEIGHT = 0.004, 0.02
# A reading this close to the truth must come back, however few there are.
EXACT_READING, READING_WEIGHT = 5e-4, 0.15
DRAFT_WEIGHT = 0.05
# Depth that was merely averaged down is judged mostly by its squared error, as in the benchmarks.
RMSE_WEIGHT, RMSE_CAP, SQUARES_WEIGHT, ROBUST_SHARE = 1.5, 0.7, 6.0, 0.25
RELIEF_REACH, LEAST_RELIEF = 4, 0.01
# Keeps a crop with next to no error from outweighing the rest.
FLOOR = 0.02


def robust_loss(prediction: Prediction, batch: Batch) -> Tensor:
    """One figure per crop. Its root is taken, so that hard crops do not drown out easy ones."""
    truth, known = batch.truth.log(), batch.known
    error = _log(prediction.depth) - truth
    penalty = _penalty(error)
    loss = masked_mean(penalty, known)

    read = resize_nearest(batch.depth, truth.shape[-2:])
    exact = (read - batch.truth).abs() < EXACT_READING * batch.truth
    loss = loss + READING_WEIGHT * masked_mean(penalty, exact * known)
    for axis in (-1, -2):
        ripple = torch.log1p(error.diff(dim=axis).abs() / RIPPLE_SCALE)
        loss = loss + RIPPLE_WEIGHT * masked_mean(ripple, known.narrow(axis, 1, ripple.shape[axis]))
    for draft in prediction.drafts:
        cell = truth.shape[-1] // draft.shape[-1]
        goal, seen = (F.avg_pool2d(plane, cell) for plane in (truth, known))
        loss = loss + DRAFT_WEIGHT * masked_mean(_penalty(_log(draft) - goal), seen == 1)
    if batch.exact is not None:
        loss = loss.lerp(ROBUST_SHARE * loss + _squares(error, truth, known), batch.exact)
    return (loss + FLOOR).sqrt()


def _squares(error: Tensor, truth: Tensor, known: Tensor) -> Tensor:
    """The RMSE heeds only the highest steps, so each error is also set against its own step."""
    side = 2 * RELIEF_REACH + 1
    extremes = torch.cat([truth, -truth], 1)
    for window in (side, 1), (1, side):
        extremes = F.max_pool2d(extremes, window, 1, [length // 2 for length in window])
    relief = extremes.sum(1, keepdim=True) + LEAST_RELIEF
    own = _penalty(relief) * F.smooth_l1_loss(
        error / relief, torch.zeros_like(error), reduction="none"
    )
    overall = masked_mean(error.clamp(-RMSE_CAP, RMSE_CAP).square(), known) + 1e-8
    return SQUARES_WEIGHT * masked_mean(own, known) + RMSE_WEIGHT * overall.sqrt()


def _penalty(error: Tensor) -> Tensor:
    narrow = torch.log1p((error / NARROW_SCALE).square())
    return torch.log1p(error.abs() / WIDE_SCALE) + NARROW_WEIGHT * narrow


def _log(depth: Tensor) -> Tensor:
    return depth.clamp(min=1e-20).log()
