"""The main job: read, align, run, finish."""

from functools import cache
from os import PathLike
from pathlib import Path

import numpy as np

from depthlift.align.alignment import Alignment, describe
from depthlift.align.rig import Rig
from depthlift.align.tracker import Tracker
from depthlift.core.holes import large_holes
from depthlift.core.options import Align, DepthOrientation, Fill, Kind, OutputFrame, check_choice
from depthlift.core.resample import Size, resize_mask, size_of
from depthlift.io.frames import Source, paths_among, read_frame
from depthlift.pipeline.confidence import confidence_from_relief
from depthlift.pipeline.ratios import estimate
from depthlift.pipeline.result import Result
from depthlift.pipeline.sizes import check_views, output_size
from depthlift.pipeline.views import View, depth_view, photo_view, unguided
from depthlift.runtime.model import Model


class Stream:
    """Frames from one pair of cameras. The estimate of their misalignment pools all of them."""

    def __init__(self, model: Model, calibration: str | PathLike[str] | None = None) -> None:
        self._model = model
        self._calibration = None if calibration is None else Path(calibration)
        self._tracker = Tracker()

    def __call__(
        self,
        photo: Source,
        depth: Source,
        valid: Source | None = None,
        confidence: Source | None = None,
        depth_unit: str | float | None = None,
        kind: Kind = "depth",
        align: Align | None = None,
        frame: OutputFrame = "photo",
        fill: Fill = "small",
        size: Size | None = None,
        depth_orientation: DepthOrientation = "auto",
    ) -> Result:
        """The next frame. The arguments are those of a `Lifter`."""
        check_choice("frame", frame, OutputFrame)
        check_choice("fill", fill, Fill)
        align = align or self._default_align(frame)
        check_choice("align", align, Align)
        given = read_frame(
            photo, depth, valid, confidence, depth_unit, kind, self._calibration, depth_orientation
        )
        check_views(given)
        rig = Rig.of(given)
        grid = size_of(given.depth)
        size = output_size(given, frame, size, rig.grid_size(grid) if frame == "photo" else grid)

        @cache
        def sharpened() -> np.ndarray:
            return estimate(self._model, unguided(given.depth, given.valid, size)).depth

        alignment = Alignment("off", given.calibration)
        if align == "auto":
            finding = self._tracker.update(given, rig, sharpened if frame == "depth" else None)
            alignment, rig = describe(finding, given, rig), rig.corrected(finding.correction)
        guided = alignment.status != "unguided"
        if frame == "photo":
            view = photo_view(given, rig, size, guided)
        else:
            view = depth_view(given, rig, size, guided, sharpened)

        sharp, certainty = estimate(self._model, view.inputs)
        if valid is None:
            # Overshoot must not take a depth down to what means a hole.
            np.maximum(sharp, given.depth[given.valid].min() / 2, out=sharp)
        if certainty is None:
            certainty = confidence_from_relief(view.inputs.depth, view.inputs.valid, size)
        kept, filled = _kept_and_filled(view, fill, size)
        sharp[~kept] = certainty[~kept] = 0
        sources = paths_among(photo, depth, valid, confidence, self._calibration)
        return Result(sharp, kept, filled, certainty, alignment, frame, given.unit, sources)

    def _default_align(self, frame: OutputFrame) -> Align:
        """The papers' networks run as published, unless their output must change frames."""
        card = self._model.card
        return "auto" if card.self_aligns or card.frame == "depth" != frame else "off"


def _kept_and_filled(view: View, fill: Fill, size: Size) -> tuple[np.ndarray, np.ndarray]:
    measured = view.inputs.valid
    match fill:
        case "none":
            kept = measured
        case "small":
            kept = view.seen & ~large_holes(measured | ~view.seen)
        case "all":
            kept = np.ones_like(measured)
    return resize_mask(kept, size), resize_mask(kept & ~measured, size)
