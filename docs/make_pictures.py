"""Draws the pictures in docs/pictures, from scikit-image's Motorcycle pair and the example."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from playwright.sync_api import sync_playwright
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

with sync_playwright() as playwright, TemporaryDirectory() as folder:
    examples, file = PICTURES.parents[1] / "examples", Path(folder, "result.html")
    depthlift.upsample(examples / "photo.jpg", examples / "depth.png").save(file)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 900, "height": 640})
    page.goto(file.as_uri())
    page.wait_for_selector("[data-drawn]")
    page.mouse.move(500, 300)
    page.screenshot(path=PICTURES / "page.jpg", quality=88)
