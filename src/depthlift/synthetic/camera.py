"""What a colour camera does to a scene."""

import torch
from torch import Tensor

from depthlift.synthetic.dice import Dice
from depthlift.synthetic.filters import blur


def photograph(dice: Dice, scene: Tensor) -> Tensor:
    """Adds blur, sharpening halos, smeared chroma, exposure and noise to (N, 3, size, size)."""
    size = scene.shape[-1]
    photo = blur(scene, dice.log_uniform(0.3, 1.6))
    smooth = blur(photo, dice.uniform(0.7, 1.8))
    detail = photo - smooth
    luma_detail = detail.mean(1, keepdim=True)
    photo = torch.where(dice.chance(0.5), smooth + luma_detail, photo)
    photo = photo + luma_detail * dice.uniform(0, 1.5) * dice.chance(0.3)
    exposure = torch.where(dice.chance(0.2), dice.uniform(0.15, 0.7), dice.uniform(0.7, 1.3))
    noise = dice.normal(1, size, size) + dice.noise(size, 2, 3) * dice.uniform(0, 1)
    photo = photo * exposure + noise * dice.log_uniform(0.001, 0.02)
    return (photo.clamp(0, 1) * 255).round() / 255
