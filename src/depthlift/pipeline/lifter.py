"""The entry points of the library."""

from os import PathLike
from pathlib import Path
from typing import Any

from depthlift.core.options import Align, DepthOrientation, Fill, Kind, OutputFrame
from depthlift.core.resample import Size
from depthlift.io.frames import Source
from depthlift.pipeline.result import Result
from depthlift.pipeline.stream import Stream
from depthlift.runtime.model import Model


class Lifter:
    """A loaded model. Call it with a photo and a depth map."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.card = model.card

    def __call__(
        self,
        photo: Source,
        depth: Source,
        valid: Source | None = None,
        confidence: Source | None = None,
        depth_unit: str | float | None = None,
        kind: Kind = "depth",
        calibration: str | PathLike[str] | None = None,
        align: Align | None = None,
        frame: OutputFrame = "photo",
        fill: Fill = "small",
        size: Size | None = None,
        depth_orientation: DepthOrientation = "auto",
    ) -> Result:
        """Upsamples `depth` to the photo's size. Images are paths or arrays.

        Args:
            photo: RGB or grey.
            depth: 1 to 32 times smaller than the photo. NaN and infinity are holes.
            valid: where depth was measured. Without it, a depth of 0 or less is a hole.
            confidence: the sensor's own map; pixels at 0 become holes.
            depth_unit: "m", "cm", "mm", or the metres per unit.
            kind: "depth", "disparity", or "range" along the ray.
            calibration: a file, for depth that is not registered to the photo.
            align: "auto" finds and corrects misalignment, and is the default for the `lift`
                models; "off" takes the input, and any calibration, as they are.
            frame: whose view the result has, the "photo"'s or the "depth" camera's.
            fill: which holes to fill: "none", "small" or "all".
            size: (width, height) of the output, if not the photo's.
            depth_orientation: for a photo with an EXIF orientation, whether the depth is stored
                "as-photo" or "upright". "auto" tells from the shapes, or refuses.
        """
        return self.stream(calibration)(
            photo,
            depth,
            valid,
            confidence,
            depth_unit,
            kind,
            align,
            frame,
            fill,
            size,
            depth_orientation,
        )

    def stream(self, calibration: str | PathLike[str] | None = None) -> Stream:
        """For a live camera or a recording: call it with each frame in turn."""
        return Stream(self._model, calibration)


def load(model: str | PathLike[str] = "lift", device: str = "cpu") -> Lifter:
    """Loads a model by its name or from a weights file, for `cpu` or `cuda`."""
    return Lifter(Model(model if isinstance(model, str) else Path(model), device))


def upsample(
    photo: Source,
    depth: Source,
    *,
    model: str | PathLike[str] = "lift",
    device: str = "cpu",
    **options: Any,
) -> Result:
    """Loads a model and runs it once. `options` are those of a `Lifter` call."""
    return load(model, device)(photo, depth, **options)
