"""What the numbers in a depth file stand for, where that is more than a plain reading.

A wrong decoding tears smooth surfaces apart, so neighbouring pixels tell which one is meant.
"""

import numpy as np

from depthlift.core.errors import InputError
from depthlift.core.options import Encoding
from depthlift.core.tolerances import SAME_SURFACE

# What 16-bit sensors write where they have no reading, and OpenCV's matchers for no match.
SATURATED, NO_MATCH = 65535, -16
# A renderer's stand-in for no surface is at least this, and this many times its nearest surface.
NO_SURFACE, NO_SURFACE_RATIO = 1e9, 1e5
DEPTH16_BITS, DEPTH16_NO_CONFIDENCE = 13, 1
SUN_BITS = 3
# Fewer pairs of neighbours, or distinct values, than these prove nothing.
FEWEST_PAIRS, FEWEST_VALUES = 100, 64
# In the mean log of a step between neighbours: about seven times smoother.
CLEARLY_SMOOTHER = 2.0
# No room has its median this far away, in mm.
BEYOND_A_ROOM = 10_000
SAMPLED_ROWS = 120


def decoded(stored: np.ndarray, encoding: Encoding) -> np.ndarray:
    """Plain readings, with 0 for none."""
    if encoding in ("auto", "plain"):
        return stored
    if stored.dtype.kind not in "iu":
        raise InputError(
            f"`depth_encoding='{encoding}'` is for 16-bit integers, not {stored.dtype}"
        )
    words = stored.astype(np.uint16)
    match encoding:
        case "swapped":
            return words.byteswap()
        case "sun-rgbd":
            return words >> SUN_BITS | words << 16 - SUN_BITS
        case "stereo16":
            return words * (words.view(np.int16) > 0)
        case "depth16":
            return words % 2**DEPTH16_BITS * (words >> DEPTH16_BITS != DEPTH16_NO_CONFIDENCE)


def readings_in(depth: np.ndarray, bits: int | None) -> np.ndarray:
    """Where float32 `depth`, which came in integers of `bits` or else in floats, is a reading."""
    valid = np.isfinite(depth) & (depth > 0)
    if bits == 16:
        return valid & (depth != SATURATED)
    if depth.max(where=valid, initial=0) >= NO_SURFACE:
        valid &= depth / NO_SURFACE_RATIO < depth.min(where=valid, initial=np.inf)
    return valid


def guess_encoding(stored: np.ndarray, raw_name: str | None, unit_stated: bool) -> Encoding:
    """For integers that fit 16 bits. Only raw bytes, whose file has a `raw_name`, may be
    Android's, and SUN RGB-D's depth comes with no unit."""
    words = stored[:: len(stored) // SAMPLED_ROWS + 1].astype(np.uint16)
    signed = words.view(np.int16)
    if (signed == NO_MATCH).any() and not (signed[signed != NO_MATCH] < 0).any():
        return "stereo16"
    if raw_name and (encoding := _android(words, raw_name)):
        return encoding
    readings = words[(words > 0) & (words < SATURATED)]
    if len(np.unique(readings)) < FEWEST_VALUES or not (readings % 256).any():
        return "plain"
    if _roughness(words.byteswap()) + CLEARLY_SMOOTHER < _roughness(words):
        return "swapped"
    return "plain" if unit_stated else _sun_or_plain(readings)


def _android(words: np.ndarray, name: str) -> Encoding | None:
    """Whether the top three bits are a confidence, as in DEPTH16, or depth, as ARCore has it."""
    top, low = np.divmod(words.astype(np.int32), 2**DEPTH16_BITS)
    if not top.any():
        return None
    changes = np.diff(top) != 0
    for_depth16 = (changes & _continues(low)).sum() + ((top > 0) & (low == 0)).sum()
    for_plain = (changes & _continues(words.astype(np.int32))).sum()
    if for_depth16 > 3 * for_plain + 0.2 * changes.sum() or top[low > 0].min(initial=7) == 7:
        return "depth16"
    if for_plain > for_depth16:
        return None
    if "depth16" in name.lower():
        return "depth16"
    raise InputError(
        "the top three bits of this depth may be Android's confidence or part of the depth: "
        "state `depth_encoding='depth16'` or `depth_encoding='plain'`"
    )


def _sun_or_plain(readings: np.ndarray) -> Encoding:
    """SUN RGB-D turns each word by three bits, so within 8.2 m all values divide by 8."""
    rest = readings % 2**SUN_BITS
    if (rest > 1).mean() > 0.001 or rest.all() or not (readings & 2**SUN_BITS).any():
        return "plain"
    if rest.any() or np.median(readings) > BEYOND_A_ROOM:
        return "sun-rgbd"
    raise InputError(
        "every value of this depth divides by 8, as SUN RGB-D's do: "
        "state `depth_encoding='sun-rgbd'` or `depth_encoding='plain'`"
    )


def _continues(values: np.ndarray) -> np.ndarray:
    return np.abs(np.diff(values)) < SAME_SURFACE * values[:, 1:]


def _roughness(words: np.ndarray) -> float:
    pairs = (words[:, 1:] > 0) & (words[:, :-1] > 0)
    steps = np.abs(np.diff(words.astype(np.float32))[pairs])
    steps = steps[steps > 0]
    return float(np.log(steps).mean()) if len(steps) >= FEWEST_PAIRS else 0
