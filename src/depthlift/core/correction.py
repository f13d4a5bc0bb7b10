"""A small physical model of misalignment: shift, turn, zoom and parallax.

Points are complex numbers, x + iy, measured from the image's centre in units of its longer side.
A turn and a zoom are then one product, and a correction holds for any image size.
"""

import numpy as np

from depthlift.core.resample import Size
from depthlift.core.settings import Settings


class Correction(Settings, frozen=True):
    """A point belongs at `point * (1 + warp) + shift + parallax * nearness`.

    Nearness is 1 / depth, or disparity.
    """

    shift: complex = 0j
    warp: complex = 0j
    parallax: complex = 0j

    def apply(self, points: np.ndarray, nearness: np.ndarray) -> np.ndarray:
        return points * (1 + self.warp) + self.shift + self.parallax * nearness

    def then(self, later: Correction) -> Correction:
        factor = 1 + later.warp
        return Correction(
            self.shift * factor + later.shift,
            self.warp * factor + later.warp,
            self.parallax * factor + later.parallax,
        )

    def inverse(self) -> Correction:
        factor = 1 / (1 + self.warp)
        return Correction(-self.shift * factor, factor - 1, -self.parallax * factor)


def from_pixels(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Pixel indices, as column + i * row, to points."""
    return (pixels - complex(size[0] - 1, size[1] - 1) / 2) * (1 / max(size))


def to_pixels(points: np.ndarray, size: Size) -> np.ndarray:
    return points * max(size) + complex(size[0] - 1, size[1] - 1) / 2
