"""Input and result side by side over the photo, with a colour bar, as one picture."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from depthlift.core.resample import resize_smoothly, size_of, with_longer_side
from depthlift.viewer.comparison import Comparison
from depthlift.viewer.pictures import colourise

PANEL_SIDE, MIN_WIDTH = 960, 640
DEPTH_OPACITY = 0.75
LINE, GAP, TICKS = 28, 8, 5


def draw_preview(comparison: Comparison) -> Image.Image:
    width, height = size = with_longer_side(size_of(comparison.photo), PANEL_SIDE)
    photo, span = resize_smoothly(comparison.photo, size), comparison.span
    sheet = Image.new("RGB", (max(2 * width + GAP, MIN_WIDTH), height + 3 * LINE), "white")
    pen = ImageDraw.Draw(sheet)

    def write(x: float, line_top: int, text: str, anchor: str = "mm") -> None:
        pen.text((x, line_top + LINE / 2), text, "black", anchor=anchor, font_size=18)

    for left, name, depth in (
        (0, "input", comparison.given),
        (width + GAP, "result", comparison.after),
    ):
        # The input's pixels stay blocks, as they are.
        how = cv2.INTER_AREA if depth.shape[1] > width else cv2.INTER_NEAREST_EXACT
        colours = cv2.resize(colourise(depth, *span), size, interpolation=how)
        panel = cv2.addWeighted(colours, DEPTH_OPACITY, photo, 1 - DEPTH_OPACITY, 0)
        sheet.paste(Image.fromarray(panel), (left, LINE))
        write(left + GAP, 0, "{}, {}x{}".format(name, *size_of(depth)), "lm")

    left, length = sheet.width // 5, sheet.width * 3 // 5
    ramp = np.tile(np.linspace(0, 1, length), (LINE - GAP, 1))
    sheet.paste(Image.fromarray(colourise(ramp, 0, 1)), (left, height + LINE + GAP))
    write(left - GAP, height + LINE + GAP // 2, comparison.unit, "rm")
    for share, value in zip(np.linspace(0, 1, TICKS), np.linspace(*span, TICKS), strict=True):
        write(left + share * length, height + 2 * LINE, f"{value:.4g}")
    return sheet
