"""What a user gets back."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from depthlift.align.alignment import Alignment, arrows
from depthlift.core.camera import Camera
from depthlift.core.errors import OutputError
from depthlift.core.options import Layer, Layers, OutputFrame, check_choice
from depthlift.core.units import Unit, depth_span, unit_name
from depthlift.io.clouds import moved, points_of, write_ply
from depthlift.io.writers import (
    DEPTH_SUFFIXES,
    MAP_SUFFIXES,
    PICTURE_SUFFIXES,
    becomes_millimetres,
    check_output,
    write_depth,
    write_photo,
    write_shares,
)
from depthlift.viewer.comparison import Comparison, Provenance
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
        corrected: the same, after self-alignment has moved it.
        provenance: the model and the calibration that made it.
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
    corrected: np.ndarray
    provenance: Provenance
    inputs: tuple[Path, ...] = ()

    def save(self, path: str | PathLike[str], layer: Layer = "depth") -> None:
        """Writes one layer, whole or not at all, in the format that the suffix names."""
        path = Path(path)
        check_choice("layer", layer, Layer)
        check_output(path, self.inputs, LAYER_SUFFIXES[layer])
        match layer, path.suffix.lower():
            case "depth", ".ply":
                write_ply(path, [self.points()])
            case "depth", ".html":
                title = ", ".join(path.name for path in self.inputs[:2]) or "depthlift"
                write_page(path, title, [self.comparison()])
            case "depth", _:
                write_depth(path, self.depth, self.valid, self.unit)
            case "preview", _:
                write_photo(path, np.asarray(draw_preview(self.comparison())))
            case _:
                write_shares(path, getattr(self, layer))

    def save_layers(self, layers: Layers) -> None:
        check_layers(layers, self.inputs)
        for layer, path in layers.items():
            if path:
                self.save(path, layer)

    def summary(self, output: Path) -> str:
        """What the command says, having saved the depth there."""
        height, width = self.depth.shape
        values, metres = self.depth[self.valid], self.unit.metres(self.depth, self.valid)
        span = depth_span(values.min(), values.max(), metres)
        if metres:
            written = "mm" if becomes_millimetres(output, self.unit) else unit_name(metres)
            written = "m" if output.suffix.lower() in (".ply", ".html") else written
            read = "input" if self.unit.stated else "input assumed"
            span += f" ({read} in {unit_name(metres)}, written in {written})"
        if self.unit.encoding != "plain":
            span += f", decoded as {self.unit.encoding}"
        holes = f"{self.filled.mean():.1%} filled, {1 - self.valid.mean():.1%} left as holes"
        aligned = "" if self.alignment.status == "off" else f"\nalignment: {self.alignment}"
        return f"{output}: {width}x{height}, {span}, {holes}{aligned}"

    def points(self, world: bool = False) -> np.ndarray:
        """A record array of `place` in metres, `normal` and `colour`, in the camera's axes or the
        world's."""
        if self.camera is None:
            raise OutputError("a point cloud needs the camera's intrinsics: give `calibration`")
        metres = self.depth * self.unit.known_metres(self.depth, self.valid, "a point cloud")
        points = points_of(metres, self.photo, self.camera, self.unit.kind == "range")
        if not world:
            return points
        if self.pose is None:
            raise OutputError("points in the world need a pose, and this frame has none")
        return moved(points, self.pose)

    def comparison(self) -> Comparison:
        """What the page and the preview show."""
        metres = self.unit.metres(self.depth, self.valid)
        maps = self.coarse, self.corrected, self.depth
        masks = self.coarse != 0, self.corrected != 0, self.valid
        given, before, after = (
            np.where(valid, depth * (metres or 1), np.nan)
            for depth, valid in zip(maps, masks, strict=True)
        )
        return Comparison(
            photo=self.photo,
            given=given,
            before=before,
            after=after,
            confidence=self.confidence,
            filled=self.filled,
            metres=metres,
            unit_is_assumed=self.unit.stated is None,
            kind=self.unit.kind,
            camera=self.camera,
            alignment=str(self.alignment),
            photo_was_used=self.alignment.status != "unguided",
            moves=arrows(self.alignment, self.depth, self.valid, self.unit),
            provenance=self.provenance,
        )

    def _repr_png_(self) -> bytes | None:
        """How a notebook shows it."""
        return draw_preview(self.comparison())._repr_png_()

    def __repr__(self) -> str:
        height, width = self.depth.shape
        return f"Result({width}x{height}, {self.valid.mean():.1%} valid)"


def check_layers(layers: Layers, inputs: Iterable[Path]) -> None:
    """Whether they can all be saved, as far as can be told before the work."""
    outputs, inputs = {layer: path for layer, path in layers.items() if path}, list(inputs)
    if len({path.resolve() for path in outputs.values()}) < len(outputs):
        raise OutputError("two outputs have the same name")
    for layer, path in outputs.items():
        check_output(path, inputs, LAYER_SUFFIXES[layer])
