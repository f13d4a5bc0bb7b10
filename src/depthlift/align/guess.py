"""The correction that one frame's edges speak for, and whether they say enough."""

from functools import partial

from depthlift.align.photo_edges import EdgeField
from depthlift.align.refine import refine, support
from depthlift.align.search import SIDE, Points, search
from depthlift.core.correction import Correction

REACHES = (3, 2, 2, 1.5, 1.5)
CANDIDATES = 4
# Parallax bends the warp, so it must earn its place.
PARALLAX_GAIN, PARALLAX_LEAD = 1.1, 0.1
# One search spans 15% either way, so these cover zooms from 0.5 to 2.
WIDE_ZOOMS = (0.56, 0.74, 1.3, 1.6, 1.9)
MIN_POINTS = 30


def best_guess(points: Points, photo: EdgeField, candidates: int = CANDIDATES) -> Correction:
    points = points.thinned()
    guesses = search(points, EdgeField(photo.photo, SIDE), candidates)
    fits = (polished(guess, points, photo) for guess in guesses)
    backing = partial(support, points=points, photo=photo)
    best = max(fits, key=backing)
    flat = refine(best, points, photo, REACHES[1:], parallax=False).correction
    return best if backing(best) > PARALLAX_GAIN * backing(flat) + PARALLAX_LEAD else flat


def polished(guess: Correction, points: Points, photo: EdgeField) -> Correction:
    return refine(guess, points.thinned(), photo, REACHES).correction


def wide_guesses(points: Points, photo: EdgeField) -> list[Correction]:
    """For two cameras with different lenses, and no calibration."""
    guesses = []
    for zoom in (Correction(warp=complex(factor - 1)) for factor in WIDE_ZOOMS):
        zoomed = points.moved(zoom).within(photo.size)
        if len(zoomed.place) >= MIN_POINTS:
            guesses.append(zoom.then(best_guess(zoomed, photo, CANDIDATES // 2)))
    return guesses
