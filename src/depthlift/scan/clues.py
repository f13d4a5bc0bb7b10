"""What speaks for and against giving a pixel another depth. Depth is a `nearness`, 1 / z."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from depthlift.core.resample import resize_nearest, size_of
from depthlift.core.tolerances import SAME_SURFACE
from depthlift.scan.appearance import Appearance
from depthlift.scan.witness import Panel

# Smaller changes are left to polishing.
LEAST_JUMP = 0.02
NARROW, WIDE = (5, 5), (15, 15)
# A depth is compared with the nearest and the farthest within this window.
SURROUNDINGS = np.ones((21, 21), np.uint8)
# Clues are of the order of 1 in these units: of `appearance.gaps`, and of log depth.
GAP_UNIT, JUMP_UNIT = 8, 0.05


class Trial(NamedTuple):
    """For the pixels that a candidate would change: their flat indices, the candidate's nearness
    there, and the clues (count, pixels)."""

    pixels: np.ndarray
    nearness: np.ndarray
    clues: np.ndarray


class Evidence(NamedTuple):
    """All that is known of a frame. `confidence` is the network's. `readings` (1 + neighbours,
    h, w) are the nearness that it and each neighbour measured, in its view, with 0 for none."""

    photo: Appearance
    panel: Panel
    confidence: np.ndarray
    readings: np.ndarray


class Inquiry:
    """Sets candidates against the present `nearness` (H, W)."""

    def __init__(self, evidence: Evidence, nearness: np.ndarray) -> None:
        self._evidence, self._nearness = evidence, nearness
        self._testimony = evidence.panel.testify(nearness)
        # How far the photos can be trusted at all: their usual gap, against a true match's.
        usual = np.mean([cv2.mean(gaps, seen)[0] for gaps, seen in self._testimony])
        self._mismatch = min(usual / evidence.photo.fair_gap.mean(), 3)
        self._bounds = cv2.erode(nearness, SURROUNDINGS), cv2.dilate(nearness, SURROUNDINGS)
        cells = np.arange(evidence.readings[0].size, dtype=np.int32)
        self._cells = resize_nearest(cells.reshape(evidence.readings.shape[1:]), size_of(nearness))

    def trial(self, candidate: np.ndarray, offset: complex) -> Trial:
        """`offset` is where in the frame the candidate's depth was found, x + iy, or else 0."""
        photo, panel, confidence, readings = self._evidence
        pixels = np.flatnonzero(cv2.absdiff(candidate, self._nearness) > LEAST_JUMP * candidate)
        new, old = candidate.take(pixels), self._nearness.take(pixels)
        least, greatest = (bound.take(pixels) for bound in self._bounds)
        gain, best_gain, gap, voices = panel.compare(self._testimony, candidate)
        voices = cv2.blur(voices, NARROW).take(pixels)
        gains = gain, photo.pooled(gain), cv2.blur(gain, WIDE), cv2.blur(best_gain, NARROW)
        gaps = [plane.take(pixels) for plane in (*gains, photo.fair_gap)]
        gaps.append(cv2.blur(gap, NARROW).take(pixels) / (voices + 0.1))
        # A rim that belongs to the other surface looks more like it than like its own.
        gaps += [photo.contrast(way).take(pixels).astype(np.float32) for way in (offset, -offset)]
        read = readings.reshape(len(readings), -1).take(self._cells.take(pixels), 1)
        jumps = new / old, new / least, greatest / new, old / least, greatest / old
        clues = [
            *(_squashed(plane / GAP_UNIT, 3) for plane in gaps),
            *(_squashed(np.log(jump) / JUMP_UNIT, 2) for jump in jumps),
            *_backing(read, new),
            *_backing(read, old),
            voices / 2,
            np.full_like(new, self._mismatch),
            confidence.take(pixels),
            np.full_like(new, abs(offset) / 8),
        ]
        return Trial(pixels, new, np.stack(clues))


def _backing(read: np.ndarray, nearness: np.ndarray) -> Sequence[np.ndarray]:
    """How the frame's own reading differs, and the shares of its neighbours that measured this
    surface, saw through it, and saw something in front of it."""
    own, others = read[0], read[1:]
    measured, not_behind, in_front = (
        (others > bound).sum(0, dtype=np.uint8) / np.float32(len(others))
        for bound in (0, nearness * (1 - SAME_SURFACE), nearness * (1 + SAME_SURFACE))
    )
    miss = _squashed((own / nearness - 1) * (own > 0) / JUMP_UNIT, 2)
    return miss, not_behind - in_front, measured - not_behind, in_front


def _squashed(x: np.ndarray, limit: float) -> np.ndarray:
    return limit * x / (limit + np.abs(x))
