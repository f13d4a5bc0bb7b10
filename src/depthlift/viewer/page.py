"""The page for one result, or for the frames of a capture."""

import zlib
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from depthlift.core.resample import as_pairs
from depthlift.viewer.comparison import Comparison
from depthlift.viewer.html import as_jpeg, write_html
from depthlift.viewer.overview import Overview
from depthlift.viewer.pictures import DEPTH_COLOURS, SHARE_COLOURS

# A float32 without these bits is exact to 0.013%. These three are shared with maps.js.
DROPPED_BITS, BIAS, FILLED = 11, 128, 128
VIEWS = {name: name for name in ("depth", "confidence", "filled", "alignment")}


def write_page(
    path: Path, title: str, comparisons: Sequence[Comparison], overview: Overview | None = None
) -> None:
    lows, highs = zip(*(comparison.span for comparison in comparisons), strict=True)
    frames = [_frame(comparison) for comparison in comparisons]
    data = {
        "frames": frames,
        "span": (min(lows), max(highs)),
        "unit": comparisons[0].unit,
        "kind": comparisons[0].kind,
        "colours": {"depth": DEPTH_COLOURS.tolist(), "share": SHARE_COLOURS.tolist()},
    }
    views = VIEWS | {"cloud": "point cloud"}
    if overview:
        views["scan"], data["scan"] = "whole scan", _scan(overview)
        for frame, comparison in zip(frames, comparisons, strict=True):
            frame["corners"] = overview.cameras.get(comparison.name)
    write_html(path, "result.html", title=title, comparisons=comparisons, views=views, data=data)


def _frame(comparison: Comparison) -> dict[str, Any]:
    camera, moved = comparison.camera, len(comparison.moves) > 0
    return {
        "photo": as_jpeg(comparison.photo),
        "given": _packed(_shortened(comparison.given)) if moved else None,
        "before": _packed(_shortened(comparison.before)),
        "after": _packed(_shortened(comparison.after)),
        "confidence": _packed(np.rint(100 * comparison.confidence) + FILLED * comparison.filled),
        "camera": camera and [camera.fx, camera.fy, camera.cx, camera.cy],
        "moves": as_pairs(comparison.moves).reshape(-1, 4).tolist(),
    }


def _scan(overview: Overview) -> dict[str, Any]:
    opaque = np.pad(overview.colours, ((0, 0), (0, 1)), constant_values=255)
    return {
        "places": b64encode(overview.places.astype("<f4").tobytes()).decode(),
        "colours": b64encode(opaque.tobytes()).decode(),
        "gap": overview.gap,
        "cameras": list(overview.cameras.values()),
    }


def _shortened(depth: np.ndarray) -> np.ndarray:
    return (depth.astype(np.float32).view(np.uint32) + (1 << DROPPED_BITS - 1)) >> DROPPED_BITS


def _packed(numbers: np.ndarray) -> dict[str, int | str]:
    """A map of 24-bit integers as differences, a byte at a time, which deflate shrinks well."""
    steps = np.diff(numbers.astype(np.int32).ravel(), prepend=0) + BIAS
    planes = steps.astype("<u4").view(np.uint8).reshape(-1, 4).T[:3]
    deflated = zlib.compress(planes.tobytes(), level=4)
    return {
        "width": numbers.shape[1],
        "height": len(numbers),
        "bytes": b64encode(deflated).decode(),
    }
