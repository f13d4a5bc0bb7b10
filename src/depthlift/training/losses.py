"""The training loss, over the pixels that have ground truth."""

import torch.nn.functional as F
from torch import Tensor

from depthlift.core.tolerances import CONFIDENT_ERROR, SAME_SURFACE
from depthlift.nets.derivatives import gradient_norm, hessian_norm, safe_root
from depthlift.nets.operators import Prediction, fill_holes, masked_mean, resize
from depthlift.training.batches import Batch
from depthlift.training.recipe import Loss
from depthlift.training.robust_loss import robust_loss

# Keeps a crop that interpolation already gets right from outweighing the rest.
RELATIVE_FLOOR = 0.003


def training_loss(prediction: Prediction, batch: Batch, weights: Loss) -> Tensor:
    """Depth is measured against each crop's own mean, so a data set's unit does not matter."""
    known = batch.known
    unit = batch.truth.mean((1, 2, 3), keepdim=True)
    depth, truth = prediction.depth / unit, batch.truth / unit
    error = (depth - truth).abs()

    loss = weights.l1 * masked_mean(error, known)  # C2PD eq. 10, MOMNet eq. 9
    if weights.rmse:
        loss = loss + weights.rmse * rmse(error, known)
    for weight, order in ((weights.gradient, gradient_norm), (weights.hessian, hessian_norm)):
        if weight:  # MOMNet eq. 10 and 11
            loss = loss + weight * masked_mean((order(depth) - order(truth)).abs(), known)
    if weights.relative:
        loss = loss / (interpolation_rmse(batch) / unit.flatten() + RELATIVE_FLOOR)
    if weights.flying:
        # A loss that levels off is least on either surface, never between the two.
        loss = loss + weights.flying * masked_mean(error / (error + SAME_SURFACE * truth), known)
    if weights.robust:
        loss = loss + weights.robust * robust_loss(prediction, batch)
    if prediction.confidence_logit is not None:
        right = (error < CONFIDENT_ERROR * truth).float()
        surprise = F.binary_cross_entropy_with_logits(
            prediction.confidence_logit, right, reduction="none"
        )
        loss = loss + weights.confidence * masked_mean(surprise, known)
    return loss.mean()


def rmse(error: Tensor, known: Tensor) -> Tensor:
    """One figure per crop: (N, 1, H, W) to (N,)."""
    return safe_root(masked_mean(error * error, known))


def interpolation_rmse(batch: Batch) -> Tensor:
    bicubic = resize(fill_holes(batch.depth, batch.valid), batch.truth.shape[-2:], "bicubic")
    return rmse(bicubic - batch.truth, batch.known)
