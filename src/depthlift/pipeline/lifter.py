"""The entry points of the library."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from depthlift.align.tracker import Tracker
from depthlift.core.options import Kind, Options
from depthlift.io.frames import Shot, Source, read_frame
from depthlift.pipeline.one_frame import lift_frame
from depthlift.pipeline.result import Result
from depthlift.pipeline.steadier import Steadier
from depthlift.runtime.model import Model

# Frames between two searches for the misalignment: two a second, at video rate.
PATIENCE = 14


class Stream:
    """Frames from one pair of cameras. The estimate of their misalignment pools all of them."""

    def __init__(self, model: Model, calibration: str | PathLike[str] | None, steady: bool) -> None:
        self._model = model
        self._calibration = None if calibration is None else Path(calibration)
        self._tracker = Tracker(patience=PATIENCE)
        # The baseline and the papers' networks get their input as it is.
        self._steadier = Steadier() if steady and model.card.self_aligns else None

    def __call__(
        self,
        photo: Source,
        depth: Source,
        valid: Source | None = None,
        confidence: Source | None = None,
        **options: Any,
    ) -> Result:
        """The next frame. The arguments are those of a `Lifter`."""
        shot, chosen = Shot(photo, depth, valid, confidence, self._calibration), Options(**options)
        frame = read_frame(shot, chosen)
        if self._steadier:
            frame = self._steadier(frame)
        result = lift_frame(self._model, frame, chosen, self._tracker)
        return replace(result, inputs=shot.paths)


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
        **options: Any,
    ) -> Result:
        """Upsamples `depth` to the photo's size. Images are paths or arrays.

        Args:
            photo: RGB or grey.
            depth: 1 to 32 times smaller than the photo. NaN and infinity are holes.
            valid: where depth was measured. Without it, a depth of 0 or less is a hole.
            confidence: the sensor's own map; pixels at 0 become holes.
            depth_unit: "m", "cm", "mm", or the metres per unit.
            kind: "depth", "disparity", or "range" along the ray.
            calibration: a file, for unregistered depth or for a point cloud.
            **options: `align`, `frame`, `fill`, `size` and the rest of `core.options.Options`.
        """
        stream = self.stream(calibration, steady=False)
        return stream(photo, depth, valid, confidence, depth_unit=depth_unit, kind=kind, **options)

    def stream(self, calibration: str | PathLike[str] | None = None, steady: bool = True) -> Stream:
        """For a live camera or a recording: call it with each frame in turn.

        With `steady`, the `lift` models average the frames over time while the view is still.
        """
        return Stream(self._model, calibration, steady)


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
