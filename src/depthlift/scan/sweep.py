"""Trying other depths at each pixel, and taking those that the other frames speak for."""

from collections.abc import Iterator

import cv2
import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.holes import reciprocal
from depthlift.core.resample import (
    at_most,
    peak_offset,
    resize_nearest,
    resize_smoothly,
    shifted,
    size_of,
)
from depthlift.runtime.engines import Estimate
from depthlift.scan import fusion
from depthlift.scan.appearance import Appearance
from depthlift.scan.clues import Evidence, Inquiry, Trial
from depthlift.scan.glimpse import DEPTH_SIDE, PHOTO_SIDE, Neighbours
from depthlift.scan.judge import Judge
from depthlift.scan.witness import Panel, Witness

# In each round, a pixel tries the depths that are this many pixels away.
REACHES = (12, 4)
DIRECTIONS = 1j ** np.arange(0, 4, 0.5)
# Polishing tries steps of this share. The first must gain the margin, and the others its square's
# worth, over this window.
STEP, STEP_MARGIN, POLISH_WINDOW = 0.01, 1, (11, 11)


class Sweep:
    """`nearness` is 1 / z, (H, W). It starts as the network's, which is kept as `start`."""

    def __init__(
        self,
        photo: np.ndarray,
        read: np.ndarray,
        found: Estimate,
        camera: Camera,
        neighbours: Neighbours,
    ) -> None:
        """`read` is the sensor's z, with 0 in its holes, and `found` is the network's."""
        assert found.confidence is not None
        (pose, depths, photos), size = neighbours, at_most(size_of(photo), PHOTO_SIDE)
        self.start = self.nearness = 1 / resize_nearest(found.depth, size)
        own, camera = Appearance(resize_smoothly(photo, size)), camera.resized(size)
        panel = Panel([Witness(own, camera, pose, self.start, other) for other in photos])
        coarse = camera.resized(at_most(size_of(read), DEPTH_SIDE))
        readings = [reciprocal(resize_nearest(read, coarse.size))]
        readings += [fusion.seen_from(coarse, pose, other) for other in depths]
        confidence = resize_smoothly(found.confidence, size)
        self._evidence = Evidence(own, panel, confidence, np.stack(readings))

    def trials(self, reach: int) -> Iterator[Trial]:
        """Of the depths around each pixel; in the first round, of the neighbours' readings too."""
        inquiry = Inquiry(self._evidence, self.nearness)
        for hunch in fusion.hunches(self._evidence.readings[1:]) if reach == REACHES[0] else ():
            hunch = resize_nearest(hunch, size_of(self.nearness))
            yield inquiry.trial(np.where(hunch > 0, hunch, self.nearness), 0)
        for offset in np.rint(reach * DIRECTIONS):
            yield inquiry.trial(shifted(self.nearness, offset), offset)

    def take_best(self, trials: Iterator[Trial], judge: Judge) -> None:
        chosen, best = self.nearness.copy(), np.zeros(self.nearness.size, np.float32)
        for pixels, nearness, clues in trials:
            score = judge(clues)
            wins = score > best[pixels]
            chosen.flat[pixels[wins]], best[pixels[wins]] = nearness[wins], score[wins]
        changed = cv2.dilate((chosen != self.nearness).view(np.uint8), np.ones((3, 3), np.uint8))
        self.nearness = cv2.copyTo(cv2.medianBlur(chosen, 3), changed, chosen)

    def polish(self) -> np.ndarray:
        """The small factor on each pixel's nearness that suits the photos best."""
        photo, panel, *_ = self._evidence
        now, scores, gaps = panel.testify(self.nearness), [], []
        for step in -2, -1, 0, 1, 2:
            gain, _, gap, voices = panel.compare(now, self.nearness * (1 + STEP * step))
            gain, gap, voices = (cv2.blur(plane, POLISH_WINDOW) for plane in (gain, gap, voices))
            scores.append(gain - STEP_MARGIN * step**2)
            gaps.append(gap / (voices + 1e-3))
        best = np.argmax(scores[1:-1], 0)
        around = (np.choose(best, scores[first : first + 3]) for first in range(3))
        moves = (best - 1).astype(np.float32) + peak_offset(*around)
        matches = np.min(gaps, 0) < cv2.blur(photo.fair_gap, POLISH_WINDOW)
        return 1 + STEP * cv2.blur(moves * matches, (5, 5))
