"""Self-alignment of one frame or of a sequence, and knowing when to believe it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from depthlift.align.depth_edges import find_edges
from depthlift.align.photo_edges import EdgeField
from depthlift.align.refine import Fit, refine, significance, support
from depthlift.align.rig import Rig
from depthlift.align.search import SIDE, Points, search
from depthlift.core.correction import Correction
from depthlift.core.frame import Frame
from depthlift.core.resample import resize_mask, size_of

MIDDLE_SIDE, FINE_SIDE = 320, 640
MIDDLE_REACHES, FINE_REACHES = (3, 2, 2, 1.5, 1.5), (2, 2, 1.5, 1.5)
CANDIDATES = 4
MIN_POINTS, JUDGED_POINTS = 30, 400
# Significances. A search finds something in any photo, so its finds must clear a higher bar.
PLAUSIBLE, CERTAIN = 3.0, 7.0
# The bar for a photo whose predecessor was believed, or a borderline one would flicker.
STILL_PLAUSIBLE = 2.2
# Parallax bends the warp, so it must earn its place.
PARALLAX_GAIN, PARALLAX_LEAD = 1.1, 0.1
# Added to both significances before they are compared, so that a weak one is not beaten by chance.
HEAD_START = 5.0
# A patient tracker searches all of its first frames, and whenever support falls to this share.
SETTLING_FRAMES, SLUMP = 4, 0.6


class Finding(NamedTuple):
    """The correction to apply, and how far above chance the photo then supports the depth."""

    correction: Correction
    significance: float
    bar: float = PLAUSIBLE

    @property
    def believable(self) -> bool:
        return self.significance >= self.bar


class Tracker:
    """Pools the frames it is shown. A frame that tells nothing leaves the estimate as it was.

    `memory` is the share of the earlier frames' evidence that is carried to the next. A new
    correction must be `margin` times as significant as the one in use: edges are never quite in
    line, and moving them by a hair does more harm than good. After a search, up to `patience`
    frames are only checked against the correction in use.
    """

    def __init__(self, memory: float = 0.9, margin: float = 1.4, patience: int = 0) -> None:
        self._memory, self._margin, self._patience = memory, margin, patience
        self._frames, self._enough, self._believed = 0, PLAUSIBLE, False
        self._fit: Fit | None = None

    def update(
        self, frame: Frame, rig: Rig, sharpened: Callable[[], np.ndarray] | None = None
    ) -> Finding:
        """`sharpened` gives the depth upsampled without the photo, whose edges are more exact.
        It is called only if there is something to correct."""
        finding = self._find(frame, rig, sharpened)
        if self._patience and self._believed:
            finding = finding._replace(bar=STILL_PLAUSIBLE)
        self._believed = finding.believable
        return finding

    def _find(self, frame: Frame, rig: Rig, sharpened: Callable[[], np.ndarray] | None) -> Finding:
        current = self._fit.correction if self._fit else Correction()
        points = edge_points(frame, rig)
        if len(points.place) < MIN_POINTS:
            return Finding(current, 0.0)
        photo = EdgeField(frame.guide, MIDDLE_SIDE)
        held = _judged(current, points, photo)
        self._frames += 1
        resting = self._frames > SETTLING_FRAMES and self._frames % (self._patience + 1)
        if resting and held.significance >= self._enough:
            return held

        found = _best_guess(points, photo)
        self._enough = max(PLAUSIBLE, SLUMP * held.significance)
        to_beat = self._margin * (held.significance + HEAD_START) - HEAD_START
        if found.significance >= max(CERTAIN, to_beat):
            start, prior = found, None
        elif self._fit and held.believable:
            start, prior = held, Fit(current, self._memory * self._fit.information)
        else:
            return held
        if sharpened:
            valid = resize_mask(frame.valid, size_of(sharpened()))
            exact = edge_points(replace(frame, depth=sharpened() * valid, valid=valid), rig)
            points = exact if len(exact.place) >= MIN_POINTS else points
        fine = EdgeField(frame.guide, min(FINE_SIDE, max(MIDDLE_SIDE, *frame.guide.shape)))
        parallax = bool(start.correction.parallax)
        self._fit = refine(start.correction, points, fine, FINE_REACHES, parallax, prior)
        return Finding(self._fit.correction, start.significance)


def edge_points(frame: Frame, rig: Rig) -> Points:
    """The depth's edges, where the rig puts them in the photo."""
    edges = find_edges(frame.depth, frame.valid, rig.unit.toward_camera)
    if not len(edges.place):
        return Points(*edges)
    # A second point, along the edge, shows how the rig turns it.
    pairs = edges.place[:, None] + edges.normal[:, None] * [0, 0.01j]
    places, depth = rig.to_photo(pairs, np.repeat(edges.depth[:, None], 2, 1))
    along = places[:, 1] - places[:, 0]
    half_width, half_height = np.divide(size_of(frame.guide), 2 * max(frame.guide.shape[:2]))
    seen = (
        (abs(places[:, 0].real) < half_width)
        & (abs(places[:, 0].imag) < half_height)
        & (along != 0)
    )
    normal = -1j * along[seen] / abs(along[seen])
    return Points(places[seen, 0], normal, rig.nearness(depth[seen, 0]), edges.weight[seen])


def _best_guess(points: Points, photo: EdgeField) -> Finding:
    points = points.thinned(JUDGED_POINTS)
    guesses = search(points, EdgeField(photo.photo, SIDE), CANDIDATES)
    fits = (refine(guess, points, photo, MIDDLE_REACHES).correction for guess in guesses)
    backing = partial(support, points=points, photo=photo)
    best = max(fits, key=backing)
    flat = refine(best, points, photo, MIDDLE_REACHES[1:], parallax=False).correction
    earned = backing(best) > PARALLAX_GAIN * backing(flat) + PARALLAX_LEAD
    return _judged(best if earned else flat, points, photo)


def _judged(correction: Correction, points: Points, photo: EdgeField) -> Finding:
    return Finding(correction, significance(correction, points.thinned(JUDGED_POINTS), photo))
