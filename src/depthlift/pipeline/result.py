"""What a user gets back."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from depthlift.align.alignment import Alignment
from depthlift.core.camera import Camera
from depthlift.core.errors import OutputError
from depthlift.core.options import Layer, OutputFrame, check_choice
from depthlift.core.units import Unit
from depthlift.io.clouds import points_of, write_ply
from depthlift.io.writers import (
    DEPTH_SUFFIXES,
    MAP_SUFFIXES,
    PICTURE_SUFFIXES,
    check_output,
    write_depth,
    write_photo,
    write_shares,
)
from depthlift.pipeline.showing import comparison_of
from depthlift.viewer.page import write_page
from depthlift.viewer.preview import draw_preview

LAYER_SUFFIXES = {
    "depth": DEPTH_SUFFIXES,
    "confidence": MAP_SUFFIXES,
    "filled": MAP_SUFFIXES,
    "preview": PICTURE_SUFFIXES,
}


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Sharp depth. Every map is (H, W).

    Attributes:
        depth: float32, in the input's unit; 0 where not valid.
        valid: where there is depth.
        filled: where that depth fills a hole of the input.
        confidence: float32, the chance that the error is under 1%.
        alignment: the misalignment that was found and corrected.
        frame: whose view this is.
        photo: the upright photo, in this view and at this size.
        camera: this view's intrinsics, if a calibration or a capture gave any.
        pose: (4, 4), from this view to the world, if a capture gave one.
        coarse: the input at its own size, with holes as 0; in this view, if it had another.
    """

    depth: np.ndarray
    valid: np.ndarray
    filled: np.ndarray
    confidence: np.ndarray
    alignment: Alignment
    frame: OutputFrame
    photo: np.ndarray
    camera: Camera | None
    pose: np.ndarray | None
    unit: Unit
    coarse: np.ndarray
    inputs: tuple[Path, ...] = ()

    def save(self, path: str | PathLike[str], layer: Layer = "depth") -> None:
        """Writes one layer, whole or not at all, in the format that the suffix names."""
        path = Path(path)
        check_choice("layer", layer, Layer)
        check_output(path, self.inputs, LAYER_SUFFIXES[layer])
        match layer, path.suffix.lower():
            case "depth", ".ply":
                write_ply(path, self.points())
            case "depth", ".html":
                write_page(path, comparison_of(self))
            case "depth", _:
                write_depth(path, self.depth, self.valid, self.unit)
            case "preview", _:
                write_photo(path, np.asarray(draw_preview(comparison_of(self))))
            case _:
                write_shares(path, getattr(self, layer))

    def points(self) -> np.ndarray:
        """A record array of `place` in metres, `normal` and `colour`, in the camera's axes."""
        if self.camera is None:
            raise OutputError("a point cloud needs the camera's intrinsics: give --calibration")
        metres = self.depth * self.unit.known_metres(self.depth, self.valid, "a point cloud")
        return points_of(metres, self.photo, self.camera, self.unit.kind == "range")

    def _repr_png_(self) -> bytes | None:
        """How a notebook shows it."""
        return draw_preview(comparison_of(self))._repr_png_()

    def __repr__(self) -> str:
        height, width = self.depth.shape
        return f"Result({width}x{height}, {self.valid.mean():.1%} valid)"
