"""Measuring the misalignment of a frame or a recording, without upsampling it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from depthlift.align.alignment import Alignment, describe
from depthlift.align.rig import Rig
from depthlift.align.tracker import Finding, Tracker, edge_points
from depthlift.core.correction import to_pixels
from depthlift.core.errors import InputError
from depthlift.core.frame import Frame
from depthlift.core.resample import size_of
from depthlift.pipeline.sizes import check_views
from depthlift.viewer.pictures import mark_points


class Survey(NamedTuple):
    """The pooled alignment, and the depth's edges on the photo, before and after."""

    alignment: Alignment
    picture: np.ndarray


def survey(frames: Iterable[Frame]) -> Survey:
    tracker = Tracker(memory=1, margin=1.1)
    last: tuple[Finding, Frame, Rig] | None = None
    for frame in frames:
        check_views(frame)
        rig = Rig.of(frame)
        finding = tracker.update(frame, rig)
        if finding.believable:
            last = finding, frame, rig
    if last is None:
        raise InputError(
            "the photo's edges cannot be matched with the depth's: "
            "use a well-lit view of objects at several distances"
        )
    finding, frame, rig = last
    places = (edge_points(frame, r).place for r in (rig, rig.corrected(finding.correction)))
    halves = [mark_points(frame.photo, to_pixels(p, size_of(frame.photo))) for p in places]
    return Survey(describe(finding, frame, rig), np.hstack(halves))
