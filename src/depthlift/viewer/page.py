"""The page for one result."""

import zlib
from base64 import b64encode
from pathlib import Path

import numpy as np

from depthlift.core.resample import as_pairs
from depthlift.viewer.comparison import Comparison
from depthlift.viewer.html import write_html
from depthlift.viewer.pictures import DEPTH_COLOURS, SHARE_COLOURS

# A float32 without these bits is exact to 0.013%. These three are shared with maps.js.
DROPPED_BITS, BIAS, FILLED = 11, 128, 128


def write_page(path: Path, comparison: Comparison) -> None:
    camera = comparison.camera
    data = {
        "before": _packed(_shortened(comparison.before)),
        "after": _packed(_shortened(comparison.after)),
        "confidence": _packed(np.rint(100 * comparison.confidence) + FILLED * comparison.filled),
        "span": comparison.span,
        "unit": comparison.unit,
        "kind": comparison.kind,
        "camera": camera and [camera.fx, camera.fy, camera.cx, camera.cy],
        "moves": as_pairs(comparison.moves).reshape(-1, 4).tolist(),
        "colours": {"depth": DEPTH_COLOURS.tolist(), "share": SHARE_COLOURS.tolist()},
    }
    write_html(path, "result.html", comparison=comparison, data=data)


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
