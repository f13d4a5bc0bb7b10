"""What the page and the preview show of one frame."""

from dataclasses import dataclass

import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.options import Kind

# Of the result's depth, left out at each end of the colour scale.
OUTLIER_PERCENT = 1


@dataclass(frozen=True)
class Comparison:
    """`before` is of any size; the other maps are (H, W). Holes are NaN.

    `moves` (count, 2) holds the start and end of each arrow of the alignment, as complex pixels.
    """

    title: str
    photo: np.ndarray
    before: np.ndarray
    after: np.ndarray
    confidence: np.ndarray
    filled: np.ndarray
    in_metres: bool
    kind: Kind
    camera: Camera | None
    alignment: str
    moves: np.ndarray

    @property
    def unit(self) -> str:
        return "m" if self.in_metres else "input units"

    @property
    def span(self) -> tuple[float, float]:
        """The ends of the colour scale."""
        low, high = np.nanpercentile(self.after, [OUTLIER_PERCENT, 100 - OUTLIER_PERCENT]).tolist()
        return low, high
