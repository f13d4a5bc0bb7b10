"""Local matching of photo and depth on zero-, first- and second-order maps: MOMNet's idea,
within a few pixels. It tells the network which way the photo's edges lie from the depth's."""

import torch
import torch.nn.functional as F
from torch import Tensor

from depthlift.core.architectures import SYMMETRIC_GROUP
from depthlift.nets.derivatives import gradient, hessian
from depthlift.nets.directions import GROUP_DIRECTIONS
from depthlift.nets.operators import extend, local_mean

REACH = 2
ORDER_CHANNELS = (1, 2, 3)
MATCH_CHANNELS = len(ORDER_CHANNELS) * SYMMETRIC_GROUP


def match_locally(likeness: Tensor, shape: Tensor, step: int, cell: int) -> Tensor:
    """How much better than average the two maps (N, 1, H, W) agree at each shift, in units of
    `step` pixels, around each cell: (N, MATCH_CHANNELS, H / cell, W / cell)."""
    photo, depth = (_orders(F.avg_pool2d(plane, step)) for plane in (likeness, shape))
    photo = extend(photo, REACH)
    height, width = depth.shape[-2:]

    def agreement(shift: complex) -> Tensor:
        top, left = REACH + int(shift.imag), REACH + int(shift.real)
        return F.avg_pool2d(
            photo[..., top : top + height, left : left + width] * depth, cell // step
        )

    # The channels of a group that have no direction hold the match at no shift.
    unshifted = [agreement(0)] * (SYMMETRIC_GROUP - len(GROUP_DIRECTIONS))
    volume = torch.stack([*map(agreement, GROUP_DIRECTIONS), *unshifted], 2)
    orders = torch.stack([order.sum(1) for order in volume.split(ORDER_CHANNELS, 1)], 1)
    return 4 * local_mean((orders - orders.mean(2, keepdim=True)).flatten(1, 2))


def _orders(x: Tensor) -> Tensor:
    return torch.cat([x, 2 * torch.cat([*gradient(x), *hessian(x)], 1)], 1)
