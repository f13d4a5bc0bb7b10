"""What a colour camera does to a scene."""

import cv2
import torch
from torch import Tensor

from depthlift.synthetic.filters import blur
from depthlift.synthetic.randomness import Randomness

JPEG_SHARE = 0.4


def photograph(rng: Randomness, scene: Tensor) -> Tensor:
    """Adds blur, sharpening, smeared chroma, exposure, noise and JPEG to (N, 3, size, size)."""
    size = scene.shape[-1]
    photo = blur(scene, rng.log_uniform(0.3, 1.6))
    smooth = blur(photo, rng.uniform(0.7, 1.8))
    detail = photo - smooth
    luma_detail = detail.mean(1, keepdim=True)
    photo = torch.where(rng.chance(0.5), smooth + luma_detail, photo)
    photo = photo + luma_detail * rng.uniform(0, 1.5) * rng.chance(0.3)
    exposure = torch.where(rng.chance(0.2), rng.uniform(0.15, 0.7), rng.uniform(0.7, 1.3))
    noise = rng.normal(1, size, size) + rng.noise(size, 2, 3) * rng.uniform(0, 1)
    photo = photo * exposure + noise * rng.log_uniform(0.001, 0.02)
    levels = (photo.clamp(0, 1) * 255).round().byte()
    return torch.stack([_jpeg(rng, image) for image in levels]) / 255


def restyle(rng: Randomness, scene: Tensor) -> Tensor:
    """The same scene under other light, and with the stains that real paint has."""
    size = scene.shape[-1]
    stains = rng.noise(size, rng.grain(2, 12)) * rng.log_uniform(0.002, 0.04)
    shade = rng.noise(size, rng.grain(40, 200)) * rng.uniform(0, 0.15)
    scene = scene.mean(1, keepdim=True).lerp(scene, rng.uniform(0.4, 1.2)).clamp(min=1e-4)
    return (scene ** rng.log_uniform(0.55, 1.3) * (1 + stains + shade)).clamp(0, 1)


def obscure(rng: Randomness, scene: Tensor) -> Tensor:
    """Deep shadow, glare or camouflage, in which outlines are lost: in patches or all over."""
    size = scene.shape[-1]
    harsh = (scene * rng.log_uniform(0.8, 1.8)).clamp(max=1) ** rng.log_uniform(1, 2.5)
    veil = (4 * (rng.noise(size, rng.grain(40, 200)) + rng.uniform(-1, 2))).sigmoid()
    tone = scene.mean((2, 3), keepdim=True) * rng.uniform(0, 1.5)
    return torch.where(rng.chance(0.6), harsh, scene.lerp(tone, veil * rng.uniform(0.8, 1)))


def _jpeg(rng: Randomness, image: Tensor) -> Tensor:
    if rng.host.random() > JPEG_SHARE:
        return image
    quality = [cv2.IMWRITE_JPEG_QUALITY, rng.host.randint(50, 95)]
    _, file = cv2.imencode(".jpg", image.permute(1, 2, 0).cpu().numpy(), quality)
    return torch.tensor(cv2.imdecode(file, cv2.IMREAD_COLOR), device=rng.device).permute(2, 0, 1)
