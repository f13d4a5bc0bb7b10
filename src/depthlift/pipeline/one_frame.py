"""The main job, on a frame that has been read: align, run, finish."""

from functools import cache, partial

import numpy as np

from depthlift.align.alignment import Alignment, describe
from depthlift.align.rig import Rig
from depthlift.align.tracker import Finding, Tracker
from depthlift.align.viewpoint import viewpoint
from depthlift.core.camera import Calibration
from depthlift.core.errors import InputError
from depthlift.core.frame import Frame
from depthlift.core.options import Fill, Options
from depthlift.core.resample import Size, resize_mask, size_of
from depthlift.pipeline.confidence import confidence_from_relief
from depthlift.pipeline.ratios import estimate
from depthlift.pipeline.result import Result
from depthlift.pipeline.several_views import SeveralViews
from depthlift.pipeline.sizes import output_size
from depthlift.pipeline.views import NetworkView, depth_view, photo_view, unguided
from depthlift.runtime.cards import Card
from depthlift.runtime.engines import Estimate
from depthlift.runtime.model import Model
from depthlift.scan.glimpse import Neighbours
from depthlift.viewer.comparison import Provenance

UNCALIBRATED = Calibration()
UNREGISTERED = (
    "the photo's edges match the depth's at no shift or zoom, so the depth cannot be put in the "
    "photo's view: give `calibration`, or `align='off'` if the two are registered already"
)


def is_unregistered(finding: Finding, frame: Frame) -> bool:
    return finding.doubt == "mismatched" and not frame.calibration.two_cameras


def self_aligns(card: Card, options: Options) -> bool:
    """Unless asked, the papers' networks run as published, or align only to change frames."""
    if options.align:
        return options.align == "auto"
    return card.self_aligns or (card.frame, options.frame) == ("depth", "photo")


def lift_frame(
    model: Model,
    frame: Frame,
    options: Options,
    tracker: Tracker,
    alone: bool = False,
    neighbours: Neighbours | None = None,
) -> Result:
    """A frame that stands `alone` is refused if its photo surely does not belong to its depth."""
    rig, grid = Rig.of(frame), size_of(frame.depth)
    in_photo = options.frame == "photo"
    size = output_size(frame, options, rig.grid_size(grid) if in_photo else grid)
    run = partial(estimate, model, kind=frame.unit.kind)

    @cache
    def without_photo() -> Estimate:
        return run(unguided(frame.depth, frame.valid, size))

    def sharpened() -> np.ndarray:
        return without_photo().depth

    alignment = Alignment("off", frame.calibration)
    if frame.photo is None:
        alignment = Alignment("unguided", frame.calibration)
    elif self_aligns(model.card, options):
        finding = tracker.update(frame, rig, None if in_photo else sharpened)
        if alone and in_photo and is_unregistered(finding, frame):
            raise InputError(UNREGISTERED)
        alignment, rig = describe(finding, frame, rig), rig.corrected(finding.correction)
    view = photo_view(frame, rig, size) if in_photo else depth_view(frame, rig, size, sharpened)
    camera, pose = viewpoint(rig.calibration, frame.pose, options.frame, size)
    inputs, guided = view.inputs, alignment.status != "unguided"
    if not guided:
        inputs = unguided(inputs.depth, inputs.valid, size)
    valid, filled = _valid_and_filled(view, options.fill, size)
    if neighbours and neighbours.depths and camera and in_photo:
        helped = SeveralViews(run, neighbours, camera, rig.metres, frame.unit.kind == "range")
        (depth, confidence), confirmed = helped(inputs)
        if options.fill != "none":
            valid, filled = valid | confirmed, filled | (confirmed & ~valid)
    else:
        depth, confidence = run(inputs) if guided or in_photo else without_photo()
    least = frame.depth[frame.valid].min()
    if least > 0:
        # Overshoot must not take a depth down to what means a hole.
        np.maximum(depth, least / 2, out=depth)
    provenance = Provenance(model.card.name, confidence is not None, _described(frame.calibration))
    if confidence is None:
        confidence = confidence_from_relief(inputs.depth, inputs.valid, size)
    if options.drop_below:
        valid &= confidence >= options.drop_below
        filled &= valid
        if not valid.any():
            raise InputError(
                f"no pixel has a confidence of {options.drop_below}: lower `drop_below`"
            )
    depth[~valid] = confidence[~valid] = 0
    return Result(
        depth,
        valid,
        filled,
        confidence,
        alignment,
        options.frame,
        view.inputs.photo,
        camera,
        pose,
        frame.unit,
        view.inputs.depth if frame.calibration.two_cameras else frame.depth,
        view.inputs.depth,
        provenance,
    )


def _described(calibration: Calibration) -> str:
    if calibration.two_cameras:
        return "two cameras"
    if calibration.photo or calibration.depth:
        return "one camera's intrinsics"
    return "none" if calibration == UNCALIBRATED else "a stored correction"


def _valid_and_filled(view: NetworkView, fill: Fill, size: Size) -> tuple[np.ndarray, np.ndarray]:
    measured = view.inputs.valid
    match fill:
        case "none":
            kept = measured
        case "small":
            kept = view.fillable
        case "all":
            kept = np.ones_like(measured)
    return resize_mask(kept, size), resize_mask(kept & ~measured, size)
