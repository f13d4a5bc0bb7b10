"""Self-alignment of one frame or of a sequence, and knowing when to believe it."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from depthlift.align.depth_edges import find_edges
from depthlift.align.guess import MIN_POINTS, best_guess, polished, wide_guesses
from depthlift.align.lookalikes import may_be_a_lookalike, may_be_in_place
from depthlift.align.photo_edges import EdgeField
from depthlift.align.refine import Fit, anchored, refine, significance
from depthlift.align.rig import Rig
from depthlift.align.search import Points
from depthlift.align.verdict import Doubt, doubt_about
from depthlift.core.correction import Correction
from depthlift.core.frame import Frame
from depthlift.core.resample import resize_mask, size_of

MIDDLE_SIDE, FINE_SIDE = 320, 640
FINE_REACHES = (2, 2, 1.5, 1.5)
# Depth with fewer pixels across has no edge that is placed well enough to judge by.
MIN_DEPTH_SIDE = 24
# Significances. A search finds something in any photo, so its finds must clear a higher bar.
PLAUSIBLE, CERTAIN = 3.0, 7.0
# Below this, a find may be a part of the truth, which lies at quite another zoom.
BEYOND_DOUBT = 10.0
# From here on there is no search, unless a small step raises the significance by this factor.
SETTLED, SETTLED_GAIN = 12.0, 1.2
# The bar for a photo whose predecessor was believed, or a borderline one would flicker.
STILL_PLAUSIBLE = 2.2
# A new correction must be this many times as significant as the one in use. The head start is
# added to both first, so that a weak one is not beaten by chance.
MARGIN, HEAD_START = 1.4, 5.0
# A sensor's own faults move its edges by this share of the longer side, or of a depth pixel.
LEAST_MOVE, LEAST_MOVE_IN_PIXELS = 0.006, 0.5
# A patient tracker searches all of its first frames, and whenever support falls to this share.
SETTLING_FRAMES, SLUMP = 4, 0.6


class Finding(NamedTuple):
    """The correction to apply, and how far above chance the photo then supports the depth.
    Where that is too little to believe, `doubt` says what to make of it."""

    correction: Correction
    significance: float
    doubt: Doubt | None = None


class Tracker:
    """Pools the frames it is shown. A frame that tells nothing leaves the estimate as it was.

    `memory` is the share of the earlier frames' evidence that is carried to the next. After a
    search, up to `patience` frames are only checked against the correction in use.
    """

    def __init__(self, memory: float = 0.9, patience: int = 0) -> None:
        self._memory, self._patience = memory, patience
        self._frames, self._enough, self._believed = 0, PLAUSIBLE, False
        self._fit: Fit | None = None

    def update(
        self, frame: Frame, rig: Rig, sharpened: Callable[[], np.ndarray] | None = None
    ) -> Finding:
        """`sharpened` gives the depth upsampled without the photo, whose edges are more exact.
        It is called only if there is something to correct."""
        current = self._fit.correction if self._fit else Correction()
        if max(frame.depth.shape) < MIN_DEPTH_SIDE:
            return Finding(current, 0.0, "unknown")
        points, photo = edge_points(frame, rig), EdgeField(frame.guide, MIDDLE_SIDE)
        finding = Finding(current, 0.0)
        if len(points.place) >= MIN_POINTS:
            finding, prior = self._choose(_judged(current, points, photo), points, photo, frame)
            if finding.correction != current or prior:
                self._fit = _refined(finding.correction, points, frame, rig, sharpened, prior)
                finding = finding._replace(correction=self._fit.correction)
        bar = STILL_PLAUSIBLE if self._patience and self._believed else PLAUSIBLE
        self._believed = finding.significance >= bar
        if self._believed:
            return finding._replace(doubt=None)
        doubt = finding.doubt or doubt_about(
            finding.correction, points, photo, finding.significance
        )
        return finding._replace(doubt=doubt)

    def _choose(
        self, held: Finding, points: Points, photo: EdgeField, frame: Frame
    ) -> tuple[Finding, Fit | None]:
        """A new correction; or the one in use, with the evidence to pool if this frame adds any."""
        self._frames += 1
        resting = self._frames > SETTLING_FRAMES and self._frames % (self._patience + 1)
        if resting and held.significance >= self._enough:
            return held, None
        self._enough = max(PLAUSIBLE, SLUMP * held.significance)
        found = _rival(held, points, photo)
        if _beats(found, held, points, photo, max(frame.depth.shape)):
            return found, None
        if held.significance >= PLAUSIBLE:
            return held, self._fit and Fit(held.correction, self._memory * self._fit.information)
        # A find that is not worth applying can still show that the photo belongs.
        belongs = found.significance >= CERTAIN and may_be_in_place(
            found.correction, held.correction, points, photo
        )
        return held._replace(doubt="unknown" if belongs else None), None


def edge_points(frame: Frame, rig: Rig) -> Points:
    """The depth's edges, where the rig puts them in the photo."""
    edges = find_edges(frame.depth, frame.valid, rig.unit.toward_camera)
    if not len(edges.place):
        return Points(*edges)
    # A second point, along the edge, shows how the rig turns it.
    pairs = edges.place[:, None] + edges.normal[:, None] * [0, 0.01j]
    places, depth = rig.to_photo(pairs, np.repeat(edges.depth[:, None], 2, 1))
    along = places[:, 1] - places[:, 0]
    normal = -1j * along / np.maximum(abs(along), 1e-30)
    points = Points(places[:, 0], normal, rig.nearness(depth[:, 0]), edges.weight, edges.crisp)
    return points.chosen(along != 0).within(size_of(frame.guide))


def _rival(held: Finding, points: Points, photo: EdgeField) -> Finding:
    """The best correction that this frame speaks for, from a search as wide as `held` is weak."""
    if held.significance >= SETTLED:
        nearby = _judged(polished(held.correction, points, photo), points, photo)
        if nearby.significance < SETTLED_GAIN * held.significance:
            return held
    found = _judged(best_guess(points, photo), points, photo)
    if held.significance < PLAUSIBLE and found.significance < BEYOND_DOUBT and points.crisp.any():
        wide = (_judged(guess, points, photo) for guess in wide_guesses(points, photo))
        return max([found, *wide], key=lambda finding: finding.significance)
    return found


def _judged(correction: Correction, points: Points, photo: EdgeField) -> Finding:
    """By the points that stay in view."""
    seen = points.chosen(points.moved(correction).in_view(photo.size))
    if len(seen.place) < MIN_POINTS:
        return Finding(correction, 0.0)
    return Finding(correction, significance(correction, seen.thinned(), photo))


def _beats(found: Finding, held: Finding, points: Points, photo: EdgeField, side: int) -> bool:
    """`side` is the depth's longer one."""
    move = points.moved(found.correction).place - points.moved(held.correction).place
    return (
        found.significance >= max(CERTAIN, MARGIN * (held.significance + HEAD_START) - HEAD_START)
        and np.abs(move).mean() >= max(LEAST_MOVE, LEAST_MOVE_IN_PIXELS / side)
        and not may_be_a_lookalike(found.correction, held.correction, points, photo)
    )


def _refined(
    start: Correction,
    points: Points,
    frame: Frame,
    rig: Rig,
    sharpened: Callable[[], np.ndarray] | None,
    prior: Fit | None,
) -> Fit:
    if sharpened:
        valid = resize_mask(frame.valid, size_of(sharpened()))
        exact = edge_points(replace(frame, depth=sharpened() * valid, valid=valid), rig)
        points = exact if len(exact.place) >= MIN_POINTS else points
    fine = EdgeField(frame.guide, min(FINE_SIDE, max(MIDDLE_SIDE, *frame.guide.shape)))
    return refine(
        start, points, fine, FINE_REACHES, bool(start.parallax), prior or anchored(start, points)
    )
