"""Draws the pictures in docs/pictures, from scikit-image's Motorcycle pair and the example."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import torch
from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright
from skimage.data import stereo_motorcycle

import depthlift
from depthlift.core.holes import fill_from_nearest
from depthlift.core.resample import resize_nearest, resize_smoothly, size_of
from depthlift.evaluation.classical import global_smoother
from depthlift.io.writers import write_photo
from depthlift.nets.derivatives import gradient_norm, hessian_norm
from depthlift.nets.momnet.detector import structure
from depthlift.viewer.pictures import colourise

PICTURES = Path(__file__).with_name("pictures")
DETAIL = np.s_[20:320, 330:730]

photo, right, disparity = (plane[:496, :736] for plane in stereo_motorcycle())
metres = 192 / (fill_from_nearest(disparity, np.isfinite(disparity)) + 31)
span = np.percentile(metres, [1, 99])

grey, other = (cv2.cvtColor(view[:496, :736], cv2.COLOR_RGB2GRAY) for view in (photo, right))
matcher = cv2.StereoSGBM.create(0, 80, 5, 200, 800, 1, 0, 10, 100, 2)
matched = matcher.compute(grey, other) / np.float32(16)
inputs = {
    "coarse depth, x8": resize_smoothly(metres, (92, 62)),
    "a stereo matcher's": np.where(matched > 0, 192 / (matched + 31), 0),
    "500 points": metres * (np.random.default_rng(0).random(metres.shape) < 500 / metres.size),
}


def captioned(picture, text):
    image = Image.fromarray(picture[DETAIL])
    ImageDraw.Draw(image).text(
        (6, 4), text, "white", font_size=18, stroke_width=2, stroke_fill="black"
    )
    return np.asarray(image)


def compared(name, depth):
    given = resize_nearest(depth, size_of(photo))
    if "points" in name:
        given = cv2.dilate(given, np.ones((5, 5)))
    maps = {
        name: np.where(given > 0, given, np.nan),
        "fast global smoother": global_smoother(photo, depth),
        "depthlift": depthlift.upsample(photo, depth, fill="all").depth,
    }
    panels = (captioned(colourise(plane, *span), text) for text, plane in maps.items())
    return np.hstack([captioned(photo, "photo"), *panels])


write_photo(PICTURES / "before-after.jpg", np.vstack([compared(*case) for case in inputs.items()]))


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
    page = browser.new_page(viewport={"width": 900, "height": 760})
    page.goto(file.as_uri())
    page.wait_for_selector("[data-drawn]")
    page.mouse.move(500, 360)
    page.screenshot(path=PICTURES / "page.jpg", quality=88)

    depthlift.upsample_capture(examples / "scan", file, single_frames=True)
    page.reload()
    page.wait_for_selector("[data-drawn]")
    page.check("[value=scan]")
    page.wait_for_selector("[data-drawn=scan]")
    page.locator("canvas").screenshot(path=PICTURES / "scan.jpg", quality=88)
