"""Depth and LiDAR points as bare numbers, with little or nothing to say how they are laid out."""

import math
import re
from pathlib import Path

import numpy as np

from depthlift.core.options import ReadOptions
from depthlift.core.resample import Size
from depthlift.io.calibrations.realsense import read_viewer_facts, viewer_file_beside
from depthlift.io.images import MAX_PIXELS, check_size

RAW_SUFFIXES = (".bin", ".raw", ".depth16", ".dat")
MAX_BYTES = 4 * MAX_PIXELS
# Most of a file of floats lies between these; the bytes of integers seldom do.
SMALLEST_FLOAT, LARGEST_FLOAT = 1e-4, 1e11
USUAL_ASPECTS, WIDEST_ASPECT = (4 / 3, 16 / 9), 4
# With the right width, rows differ no more than this many times as much as columns do.
ROW_SLACK = 4
SAMPLES = 50_000
# KITTI has x, y, z and intensity; nuScenes adds the ring.
POINT_COLUMNS = (4, 5, 3)


def read_raw(path: Path, options: ReadOptions) -> np.ndarray:
    """A map (H, W), or points (N, columns)."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES // 10**6} MB")
    data, size = path.read_bytes(), options.depth_shape
    if colmap := re.match(rb"(\d+)&(\d+)&1&", data):
        values, size = np.frombuffer(data, "<f4", offset=colmap.end()), _size(*colmap.groups())
    else:
        if size is None and (beside := viewer_file_beside(path)):
            facts = read_viewer_facts(beside)
            size = _size(facts["width"], facts["height"])
        number = np.dtype(options.depth_type or _type_of(data, size))
        values = np.frombuffer(data, number.newbyteorder("<"))
    if size is None and (points := _as_points(values)) is not None:
        return points
    width, height = size or _size_of(values)
    check_size(width, height, str(path))
    if width * height != len(values):
        raise ValueError(
            f"it holds {len(values)} {values.dtype.name} values, not {width}x{height}: "
            "check `depth_shape` and `depth_type`"
        )
    return values.reshape(height, width)


def _size(width: str | bytes, height: str | bytes) -> Size:
    return int(width), int(height)


def _type_of(data: bytes, size: Size | None) -> str:
    if size:
        by_width = {1: "uint8", 2: "uint16", 4: "float32", 8: "float64"}
        return by_width.get(len(data) // max(math.prod(size), 1), "uint16")
    if len(data) % 2:
        raise ValueError("its length is odd: state `depth_type` and `depth_shape`")
    floats = np.abs(np.frombuffer(data, "<f4", len(data) // 4))
    floats = floats[np.isfinite(floats) & (floats != 0)]
    usual = (floats > SMALLEST_FLOAT) & (floats < LARGEST_FLOAT)
    return "float32" if len(data) % 4 == 0 and usual.sum() > 0.95 * len(usual) else "uint16"


def _as_points(values: np.ndarray) -> np.ndarray | None:
    """Only with the right number of columns are those after x, y and z never negative. A map's
    holes may be negative too, but are all alike."""
    if len(np.unique(values[values < 0][:SAMPLES])) < 3:
        return None
    tables = (values.reshape(-1, count) for count in POINT_COLUMNS if len(values) % count == 0)
    return next((table for table in tables if not (table[:, 3:] < 0).any()), None)


def _size_of(values: np.ndarray) -> Size:
    """The width at which each row continues the one before."""
    count = len(values)
    widths = np.arange(
        math.isqrt(count // WIDEST_ASPECT) + 1, math.isqrt(count * WIDEST_ASPECT) + 1
    )
    logs = np.log1p(np.nan_to_num(values.astype(np.float32)).clip(0, LARGEST_FLOAT))

    def change(step: int) -> float:
        return float(np.abs(logs[step:] - logs[:-step])[:: count // SAMPLES + 1].mean())

    changes = {w: change(w) for w in widths[(count % widths == 0) & (widths < count)].tolist()}
    least = min(changes.values(), default=math.inf)
    best = [width for width, found in changes.items() if found <= 1.3 * least]
    if len(best) > 1:
        best = [width for width in best if width / (count // width) in USUAL_ASPECTS]
    if len(best) != 1 or least > ROW_SLACK * change(1):
        raise ValueError("its width and height cannot be told: state `depth_shape`")
    return best[0], count // best[0]
