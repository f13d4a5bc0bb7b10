"""What a user gets back."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from depthlift.align.alignment import Alignment
from depthlift.core.options import OutputFrame
from depthlift.core.units import Unit
from depthlift.io.writers import check_output, write_depth


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Sharp depth. Every array is (H, W).

    Attributes:
        depth: float32, in the input's unit; 0 where not valid.
        valid: where there is depth.
        filled: where that depth fills a hole of the input.
        confidence: float32, the chance that the error is under 1%.
        alignment: the misalignment that was found and corrected.
        frame: whose view this is.
    """

    depth: np.ndarray
    valid: np.ndarray
    filled: np.ndarray
    confidence: np.ndarray
    alignment: Alignment
    frame: OutputFrame
    unit: Unit
    inputs: tuple[Path, ...] = ()

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the depth as `.png`, `.tiff`, `.pfm` or `.npy`, whole or not at all."""
        check_output(Path(path), self.inputs)
        write_depth(Path(path), self.depth, self.valid, self.unit)

    def __repr__(self) -> str:
        height, width = self.depth.shape
        return f"Result({width}x{height}, {self.valid.mean():.1%} valid)"
