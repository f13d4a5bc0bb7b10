"""How well a photo supports an edge of a given direction, at any place."""

import cv2
import numpy as np

from depthlift.core.correction import to_pixels
from depthlift.core.resample import resize_smoothly, sample, size_of, with_longer_side

# Gradients below this many grey levels per pixel are noise.
NOISE = 0.7
WINDOW = 11


class EdgeField:
    """The photo's gradient at double its angle, so that dark-to-light equals light-to-dark.

    It is divided by its local energy and has a local mean of zero: texture adds up to nothing.
    """

    def __init__(self, photo: np.ndarray, side: int) -> None:
        self.side = side
        self.size = with_longer_side(size_of(photo), side)
        self.photo = resize_smoothly(photo, self.size)
        dx, dy = (cv2.Sobel(self.photo, cv2.CV_32F, *o, scale=1 / 8) for o in ((1, 0), (0, 1)))
        mean = np.full((1, 3), 1 / 3)
        xx, yy, xy = (cv2.transform(a * b, mean) for a, b in ((dx, dx), (dy, dy), (dx, dy)))
        self.energy = energy = xx + yy
        scale = 1 / np.sqrt((energy + NOISE**2) * (cv2.blur(energy, (WINDOW, WINDOW)) + NOISE**2))
        field = cv2.merge([(xx - yy) * scale, 2 * xy * scale])
        self.field = field - cv2.blur(field, (WINDOW, WINDOW))

    def support(self, places: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """For places (points, tries) and normals (points,): (points, tries). 0 outside."""
        found = sample(self.field, to_pixels(places, self.size))
        doubled = (normals * normals).astype(np.complex64)[:, None]
        return found[..., 0] * doubled.real + found[..., 1] * doubled.imag
