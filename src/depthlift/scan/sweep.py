"""Trying other depths at each pixel, and taking those that the nearby photos clearly prefer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from depthlift.core.resample import peak_offset
from depthlift.scan.appearance import Appearance
from depthlift.scan.witness import Testimony, Witness


@dataclass(frozen=True)
class SweepSettings:
    """Lengths are in pixels, and margins in the levels of `appearance.gaps`.

    Attributes:
        reaches: in each round, how far away the neighbours are whose depth a pixel tries.
        margin: what any other depth must gain.
        gap_share: of the gap that remains, which it must gain too.
        jump_margin: more, for a depth that differs by `full_jump`, and less in proportion.
        sure_margin: more again for such a jump, where the network was sure of its own depth.
        foreign_margin: more, for a depth that the frame itself has nowhere within `home_reach`.
        doubters: so many imagined witnesses see no gain, so that a lone real one counts less.
        step: between the depths that polishing tries, as a share.
        step_margin: what the first step must gain. Further ones go by their square.
        polish_window: over which polishing compares.
    """

    reaches: tuple[int, ...] = (12, 5)
    margin: float = 1.5
    gap_share: float = 0.05
    full_jump: float = 0.1
    jump_margin: float = 3
    sure_margin: float = 10
    foreign_margin: float = 8
    home_reach: int = 15
    doubters: float = 1
    step: float = 0.01
    step_margin: float = 1
    polish_window: int = 11


SETTINGS = SweepSettings()


class Sweep:
    """`nearness` is 1 / z, (H, W). It starts as the network's, which has this `confidence`."""

    def __init__(
        self,
        own: Appearance,
        witnesses: Sequence[Witness],
        nearness: np.ndarray,
        confidence: np.ndarray,
    ) -> None:
        self.nearness, self._own, self._witnesses = nearness, own, witnesses
        self._jump_margin = SETTINGS.jump_margin + SETTINGS.sure_margin * confidence
        home = np.ones((2 * SETTINGS.home_reach + 1,) * 2, np.uint8)
        self._home = cv2.erode(nearness, home) * 0.98, cv2.dilate(nearness, home) * 1.02

    def choose(self, hunches: Iterable[np.ndarray]) -> None:
        """Tries the hunches, and then each pixel's neighbours."""
        start = self.nearness
        self._take_best(hunches)
        for reach in SETTINGS.reaches:
            self._take_best(_neighbours(self.nearness, reach))
        changed = cv2.dilate((self.nearness != start).view(np.uint8), np.ones((5, 5), np.uint8))
        cv2.copyTo(cv2.medianBlur(self.nearness, 5), changed, self.nearness)

    def polish(self) -> np.ndarray:
        """The small factor on each pixel's nearness that suits the photos best."""
        now, window, steps = self._testimony(), (SETTINGS.polish_window,) * 2, (-2, -1, 0, 1, 2)
        scores, gaps = [], []
        for step in steps:
            gain, gap, count = self._compare(now, self.nearness * (1 + SETTINGS.step * step))
            scores.append(cv2.blur(gain, window) - SETTINGS.step_margin * step**2)
            gaps.append(cv2.blur(gap, window) / (cv2.blur(count, window) + 1e-3))
        best = np.argmax(scores[1:-1], 0)
        around = (np.choose(best, scores[first : first + 3]) for first in range(3))
        moves = (best - 1).astype(np.float32) + peak_offset(*around)
        matches = np.min(gaps, 0) < cv2.blur(self._own.fair_gap, window)
        return 1 + SETTINGS.step * cv2.blur(moves * matches, (5, 5))

    def _take_best(self, candidates: Iterable[np.ndarray]) -> None:
        now, chosen, best = self._testimony(), self.nearness.copy(), np.zeros_like(self.nearness)
        for candidate in candidates:
            gain, gap, count = map(self._own.pooled, self._compare(now, candidate))
            gain -= self._margin(candidate, gap / np.maximum(count, 0.3))
            cv2.copyTo(candidate, cv2.compare(gain, best, cv2.CMP_GT), chosen)
            np.maximum(gain, best, out=best)
        self.nearness = chosen

    def _margin(self, candidate: np.ndarray, gap: np.ndarray) -> np.ndarray:
        """A poor match is no match, however much better: what moves matches at no depth."""
        jump = np.minimum(np.abs(candidate / self.nearness - 1) / SETTINGS.full_jump, 1)
        foreign = (candidate < self._home[0]) | (candidate > self._home[1])
        margin = SETTINGS.margin + SETTINGS.gap_share * gap + jump * self._jump_margin
        margin += np.float32(SETTINGS.foreign_margin) * foreign
        return margin + np.maximum(gap - self._own.fair_gap, 0)

    def _testimony(self) -> list[Testimony]:
        return [witness.testify(self.nearness) for witness in self._witnesses]

    def _compare(self, now: list[Testimony], candidate: np.ndarray) -> tuple[np.ndarray, ...]:
        """The candidate's mean gain, its summed gap, and how many witnesses that is from.

        Only those that see the point at both depths have a say, or hiding would be a way to win.
        """
        before, after, count = np.zeros((3, *candidate.shape), np.float32)
        for old, witness in zip(now, self._witnesses, strict=True):
            new = witness.testify(candidate)
            both = old.seen & new.seen
            cv2.accumulate(old.gaps, before, both)
            cv2.accumulate(new.gaps, after, both)
            cv2.accumulate(both & 1, count)
        return (before - after) / (count + SETTINGS.doubters), after, count


def _neighbours(nearness: np.ndarray, reach: int) -> Iterator[np.ndarray]:
    """The map shifted in eight directions."""
    (height, width), padded = nearness.shape, np.pad(nearness, reach, "edge")
    for corner in np.rint(reach * (1 + 1j + 1j ** np.arange(0, 4, 0.5))):
        top, left = int(corner.imag), int(corner.real)
        yield padded[top : top + height, left : left + width].copy()
