"""What a colour camera does to a scene."""

import cv2
import torch
from torch import Tensor

from depthlift.synthetic.dice import Dice
from depthlift.synthetic.filters import blur

JPEG_SHARE = 0.4


def photograph(dice: Dice, scene: Tensor) -> Tensor:
    """Adds blur, sharpening, smeared chroma, exposure, noise and JPEG to (N, 3, size, size)."""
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
    levels = (photo.clamp(0, 1) * 255).round().byte()
    return torch.stack([_jpeg(dice, image) for image in levels]) / 255


def restyle(dice: Dice, scene: Tensor) -> Tensor:
    """The same scene under other light, and with the stains that real paint has."""
    size = scene.shape[-1]
    stains = dice.noise(size, dice.grain(2, 12)) * dice.log_uniform(0.002, 0.04)
    shade = dice.noise(size, dice.grain(40, 200)) * dice.uniform(0, 0.15)
    scene = scene.mean(1, keepdim=True).lerp(scene, dice.uniform(0.4, 1.2)).clamp(min=1e-4)
    return (scene ** dice.log_uniform(0.55, 1.3) * (1 + stains + shade)).clamp(0, 1)


def _jpeg(dice: Dice, image: Tensor) -> Tensor:
    if dice.host.random() > JPEG_SHARE:
        return image
    quality = [cv2.IMWRITE_JPEG_QUALITY, dice.host.randint(50, 95)]
    _, file = cv2.imencode(".jpg", image.permute(1, 2, 0).cpu().numpy(), quality)
    return torch.tensor(cv2.imdecode(file, cv2.IMREAD_COLOR), device=dice.device).permute(2, 0, 1)
