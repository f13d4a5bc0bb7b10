"""The page of a whole capture."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from depthlift.core.resample import at_most, resize_nearest, resize_smoothly, size_of
from depthlift.io.written import WrittenFrame, seed_cloud
from depthlift.pipeline.result import Result
from depthlift.viewer.comparison import Comparison
from depthlift.viewer.overview import Overview, overview_of
from depthlift.viewer.page import write_page

MOST_FRAMES, FRAME_SIDE, POINTS = 40, 640, 400_000


class CapturePage:
    """It keeps a small copy of up to `MOST_FRAMES` results, spread over the capture."""

    def __init__(self, names: list[str]) -> None:
        self._wanted = set(names[:: -(-len(names) // MOST_FRAMES)])
        self._comparisons: dict[str, Comparison] = {}

    def offer(self, name: str, result: Result) -> None:
        if name in self._wanted or not self._comparisons:
            self._comparisons[name] = _shrunk(replace(result.comparison(), name=name))

    def write(self, path: Path, title: str, frames: dict[str, WrittenFrame]) -> int:
        """Returns the number of frames shown."""
        shown = [self._comparisons[name] for name in frames if name in self._comparisons]
        write_page(path, title, shown, _overview(frames))
        return len(shown)


def _shrunk(comparison: Comparison) -> Comparison:
    full = size_of(comparison.photo)
    size = at_most(full, FRAME_SIDE)

    def small(plane: np.ndarray) -> np.ndarray:
        return resize_nearest(plane, at_most(size_of(plane), FRAME_SIDE))

    return replace(
        comparison,
        photo=resize_smoothly(comparison.photo, size),
        given=small(comparison.given),
        before=small(comparison.before),
        after=small(comparison.after),
        confidence=small(comparison.confidence),
        filled=small(comparison.filled),
        camera=comparison.camera and comparison.camera.resized(size),
        moves=comparison.moves * size[0] / full[0],
    )


def _overview(frames: dict[str, WrittenFrame]) -> Overview | None:
    points = seed_cloud(list(frames.values()), POINTS)
    cameras = {n: (f.camera, f.pose) for n, f in frames.items() if f.camera and f.pose is not None}
    return overview_of(points["place"], points["colour"], cameras) if len(points) else None
