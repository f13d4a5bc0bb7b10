"""Draws the pictures in docs/pictures, from scikit-image's Motorcycle stereo pair."""

from pathlib import Path

import numpy as np
import torch
from skimage.data import stereo_motorcycle

import depthlift
from depthlift.core.holes import fill_from_nearest
from depthlift.core.resample import resize_smoothly
from depthlift.io.writers import write_photo
from depthlift.nets.derivatives import gradient_norm, hessian_norm
from depthlift.nets.momnet.detector import structure
from depthlift.viewer.pictures import colourise

PICTURES = Path(__file__).with_name("pictures")
DETAIL = np.s_[20:320, 330:730]

photo, _, disparity = (plane[:496, :736] for plane in stereo_motorcycle())
metres = 192 / (fill_from_nearest(disparity, np.isfinite(disparity)) + 31)
span = np.percentile(metres, [1, 99])

coarse = resize_smoothly(metres, (92, 62))
results = (depthlift.upsample(photo, coarse, model=name).depth for name in ("bicubic", "lift"))
panels = [photo, *(colourise(depth, *span) for depth in results)]
write_photo(PICTURES / "before-after.jpg", np.hstack([panel[DETAIL] for panel in panels]))


def orders(picture, plane):
    x = torch.from_numpy((plane - plane.mean()) / plane.std())[None, None].float()
    maps = gradient_norm(x), hessian_norm(x), structure(x, torch.ones(1), torch.ones(1))
    greys = ((m / m.quantile(0.99)).clamp(0, 1)[0, 0, ..., None].numpy() * 255 for m in maps)
    panels = [picture, *(grey.repeat(3, 2).astype(np.uint8) for grey in greys)]
    return np.hstack([panel[DETAIL] for panel in panels])


rows = orders(photo, photo.mean(2)), orders(colourise(metres, *span), metres)
write_photo(PICTURES / "orders.jpg", np.vstack(rows))
