"""Depth as a picture. Every picture is uint8 RGB (H, W, 3)."""

import cv2
import numpy as np

MARK = (255, 40, 40)
DEPTH_COLOURS, SHARE_COLOURS = (
    cv2.applyColorMap(np.arange(256, dtype=np.uint8)[None], name)[0, :, ::-1]
    for name in (cv2.COLORMAP_TURBO, cv2.COLORMAP_INFERNO)
)


def colourise(
    values: np.ndarray, low: float, high: float, colours: np.ndarray = DEPTH_COLOURS
) -> np.ndarray:
    """The first colour at `low`, to the last at `high`. NaN is black."""
    levels = np.nan_to_num((values - low) * (255 / (high - low or 1))).clip(0, 255)
    return colours[levels.astype(np.uint8)] * ~np.isnan(values)[..., None]


def mark_points(photo: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """A dimmed photo with a dot on each pixel, given as column + i * row."""
    picture = photo // 4 * 3
    radius = max(1, round(max(photo.shape) / 640))
    for pixel in pixels:
        cv2.circle(picture, (round(pixel.real), round(pixel.imag)), radius, MARK, cv2.FILLED)
    return picture
