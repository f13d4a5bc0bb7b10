"""Pushing pixels that lie within a step toward its nearer end, so that fewer of them fly."""

import torch.nn.functional as F
from torch import Tensor

from depthlift.core.tolerances import SAME_SURFACE
from depthlift.nets.operators import resize


def steepen(sharp: Tensor, small: Tensor) -> Tensor:
    """`small` is `sharp` (N, 1, H, W) at the working size, where a step is 3 pixels wide.

    The curve is a smoothstep: the step's ends stay put, and so does its middle, as on a slope.
    """
    low, high = -F.max_pool2d(-small, 3, 1, 1), F.max_pool2d(small, 3, 1, 1)
    middle, half = (high + low) / 2, (high - low) / 2 + 1e-9
    # Steps count from where a surface ends, and fully from twice that.
    push = half / 2 * (2 * half / (SAME_SURFACE * middle.abs() + 1e-9) - 1).clamp(0, 1)
    middle, half, push = (resize(plane, sharp.shape[-2:]) for plane in (middle, half, push))
    place = ((sharp - middle) / half).clamp(-1, 1)
    return sharp + push * place * (1 - place * place)
