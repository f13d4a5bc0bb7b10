"""Depth as a picture. Every picture is uint8 RGB (H, W, 3)."""

import cv2
import numpy as np

MARK = (255, 40, 40)


def colourise(depth: np.ndarray, low: float, high: float) -> np.ndarray:
    """Blue at `low` to red at `high`; holes are black."""
    levels = ((depth - low) * (255 / (high - low or 1))).clip(0, 255).astype(np.uint8)
    return cv2.applyColorMap(levels, cv2.COLORMAP_TURBO)[..., ::-1] * (depth != 0)[..., None]


def mark_points(photo: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """A dimmed photo with a dot on each pixel, given as column + i * row."""
    picture = photo // 4 * 3
    radius = max(1, round(max(photo.shape) / 640))
    for pixel in pixels:
        cv2.circle(picture, (round(pixel.real), round(pixel.imag)), radius, MARK, cv2.FILLED)
    return picture
