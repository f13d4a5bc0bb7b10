"""The entry points of the library."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

from depthlift.align.tracker import Tracker
from depthlift.core.errors import InputError
from depthlift.core.frame import Frame
from depthlift.core.options import Keywords, KeywordsBesideUnit, Kind, Options
from depthlift.io.calibrations.files import CalibrationSource
from depthlift.io.frames import read_shot, recalibrated
from depthlift.io.shots import Source, given_shot
from depthlift.pipeline.one_frame import lift_frame
from depthlift.pipeline.result import Result
from depthlift.pipeline.steadier import Steadier
from depthlift.runtime.model import Model

# Frames between two searches for the misalignment: two a second, at video rate.
PATIENCE = 14


class Stream:
    """Frames from one pair of cameras. The estimate of their misalignment pools all of them."""

    def __init__(
        self, model: Model, calibration: CalibrationSource | None, steady: bool, alone: bool = False
    ) -> None:
        self._model, self._calibration, self._alone = model, calibration, alone
        self._tracker = Tracker(patience=PATIENCE)
        self._steadier = Steadier() if steady and model.card.averages_over_time else None

    def __call__(
        self,
        photo: Source | Frame,
        depth: Source | None = None,
        valid: Source | None = None,
        confidence: Source | None = None,
        **options: Unpack[Keywords],
    ) -> Result:
        """The next frame. The arguments are those of a `Lifter`."""
        chosen, paths = Options(**options), list[Path]()
        if isinstance(photo, Frame):
            if any(given is not None for given in (depth, valid, confidence)) or chosen.reads_anew:
                raise InputError(
                    "a Frame has been read already: give its maps, unit and the like to "
                    "read_frame or open_capture"
                )
            frame = recalibrated(photo, self._calibration)
        else:
            shot = given_shot(photo, depth, valid, confidence, self._calibration)
            frame, paths = read_shot(shot, chosen), shot.paths
        if self._steadier:
            frame = self._steadier(frame)
        result = lift_frame(self._model, frame, chosen, self._tracker, self._alone)
        provenance = result.provenance
        if isinstance(self._calibration, str | PathLike):
            named = f"{Path(self._calibration).name}, {provenance.calibration}"
            provenance = provenance._replace(calibration=named)
        return replace(result, inputs=tuple(paths), provenance=provenance)


class Lifter:
    """A loaded model. Call it with a photo and a depth map, or with a `Frame`."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.card = model.card

    def __call__(
        self,
        photo: Source | Frame,
        depth: Source | None = None,
        valid: Source | None = None,
        confidence: Source | None = None,
        depth_unit: str | float | None = None,
        kind: Kind = "depth",
        calibration: CalibrationSource | None = None,
        **options: Unpack[KeywordsBesideUnit],
    ) -> Result:
        """Upsamples `depth` to the photo's size. Images are paths or arrays.

        Args:
            photo: RGB or grey; or a portrait photo or a `Frame`, which has its own depth.
            depth: a map or a point cloud. NaN, infinity and what a masked array masks are holes.
            valid: where depth was measured. Without it, a depth of 0 or less is a hole.
            confidence: the sensor's own map; pixels at 0 become holes.
            depth_unit: "m", "cm", "mm", or the metres per unit.
            kind: "depth", "disparity", or "range" along the ray.
            calibration: a file, a `Calibration`, or the photo's `Camera` or 3x3 matrix.
            **options: `align`, `frame`, `fill`, `size` and the rest of `Options`.
        """
        stream = Stream(self._model, calibration, steady=False, alone=True)
        return stream(photo, depth, valid, confidence, depth_unit=depth_unit, kind=kind, **options)

    def stream(self, calibration: CalibrationSource | None = None, steady: bool = True) -> Stream:
        """For a live camera or a recording: call it with each frame in turn.

        With `steady`, the `lift` models average the frames over time while the view is still.
        """
        return Stream(self._model, calibration, steady)


def load(model: str | PathLike[str] = "lift", device: str = "cpu") -> Lifter:
    """Loads a model by its name or from a weights file, for `cpu` or `cuda`."""
    return Lifter(Model(model if isinstance(model, str) else Path(model), device))


def upsample(
    photo: Source | Frame,
    depth: Source | None = None,
    *,
    model: str | PathLike[str] = "lift",
    device: str = "cpu",
    valid: Source | None = None,
    confidence: Source | None = None,
    calibration: CalibrationSource | None = None,
    **options: Unpack[Keywords],
) -> Result:
    """Loads a model and runs it once. The other arguments are those of a `Lifter` call."""
    return load(model, device)(photo, depth, valid, confidence, calibration=calibration, **options)
