"""From a result to what the viewer shows of it."""

from typing import TYPE_CHECKING

import numpy as np

from depthlift.align.rig import Rig
from depthlift.core.correction import from_pixels, pixel_grid, to_pixels
from depthlift.core.resample import size_of
from depthlift.viewer.comparison import Comparison

if TYPE_CHECKING:
    from depthlift.pipeline.result import Result

ARROWS_ACROSS = 16


def comparison_of(result: "Result") -> Comparison:
    metres = result.unit.metres(result.depth, result.valid)
    maps = (result.coarse, result.coarse != 0), (result.depth, result.valid)
    before, after = (np.where(valid, depth * (metres or 1), np.nan) for depth, valid in maps)
    return Comparison(
        title=", ".join(path.name for path in result.inputs[:2]) or "depthlift",
        photo=result.photo,
        before=before,
        after=after,
        confidence=result.confidence,
        filled=result.filled,
        in_metres=metres is not None,
        kind=result.unit.kind,
        camera=result.camera,
        alignment=str(result.alignment),
        moves=_moves(result, metres or 1),
    )


def _moves(result: "Result", metres: float) -> np.ndarray:
    """For pixels on a grid: where self-alignment took each from, and the pixel itself."""
    if result.alignment.status != "corrected":
        return np.empty((0, 2), complex)
    size = size_of(result.depth)
    step = -(-max(size) // ARROWS_ACROSS)
    grid = np.s_[step // 2 :: step, step // 2 :: step]
    ends, depth = (plane[grid][result.valid[grid]] for plane in (pixel_grid(size), result.depth))
    nearness = Rig(result.alignment.calibration, result.unit, metres).nearness(depth)
    starts = result.alignment.correction.inverse().apply(from_pixels(ends, size), nearness)
    return np.stack([to_pixels(starts, size), ends], 1)
