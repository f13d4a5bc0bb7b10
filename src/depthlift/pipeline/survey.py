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
from depthlift.pipeline.one_frame import UNREGISTERED, is_unregistered
from depthlift.viewer.pictures import mark_points


class Survey(NamedTuple):
    """The pooled finding, at the last frame that bore it out."""

    finding: Finding
    frame: Frame
    rig: Rig

    @property
    def alignment(self) -> Alignment:
        return describe(*self)

    def picture(self) -> np.ndarray:
        """The depth's edges on the photo, before and after."""
        photo, rigs = self.frame.guide, (self.rig, self.rig.corrected(self.finding.correction))
        places = (edge_points(self.frame, rig).place for rig in rigs)
        return np.hstack([mark_points(photo, to_pixels(p, size_of(photo))) for p in places])


def survey(frames: Iterable[Frame], refuses: bool = True) -> Survey | None:
    """None if no photo could be matched with its depth. If it `refuses`, that is an error where
    most photos surely do not match."""
    tracker, last, mismatches = Tracker(memory=1), None, []
    for frame in frames:
        rig = Rig.of(frame)
        finding = tracker.update(frame, rig)
        mismatches.append(is_unregistered(finding, frame))
        if finding.doubt is None:
            last = Survey(finding, frame, rig)
    if refuses and last is None and np.mean(mismatches) > 0.5:
        raise InputError(UNREGISTERED)
    return last
