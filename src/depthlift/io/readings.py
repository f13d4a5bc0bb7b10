"""From a stored depth map to its readings: what the numbers mean, and which are holes."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from depthlift.core.errors import InputError
from depthlift.core.options import ReadOptions
from depthlift.core.units import Unit, parse_unit
from depthlift.io.encodings import SATURATED, decoded, guess_encoding, readings_in
from depthlift.io.images import channels_last
from depthlift.io.maps import as_map
from depthlift.io.raw_files import RAW_SUFFIXES
from depthlift.io.shots import Shot, Source, describe, load_map


class Readings(NamedTuple):
    """Float32 depth with 0 in its holes, where it is valid, and the sensor's confidence."""

    depth: np.ndarray
    valid: np.ndarray
    confidence: np.ndarray | None

    def changed(self, change: Callable[[np.ndarray], np.ndarray]) -> Readings:
        return Readings._make(None if plane is None else change(plane) for plane in self)


def read_readings(shot: Shot, stored: np.ndarray, options: ReadOptions) -> tuple[Readings, Unit]:
    unit = _unit(shot, stored, options)
    with np.errstate(over="ignore"):
        depth = decoded(stored, unit.encoding).astype(np.float32)
    if shot.valid is None:
        valid = readings_in(depth, unit.bits)
    else:
        valid = np.isfinite(depth) & (_beside(shot.valid, "the valid mask", depth) > 0)
    if isinstance(shot.depth, np.ma.MaskedArray):
        valid &= ~channels_last(np.ma.getmaskarray(shot.depth), "the mask").any(2)
    confidence = None
    if shot.confidence is not None:
        confidence = _beside(shot.confidence, "the confidence map", depth)
        least = options.min_confidence
        valid &= confidence > 0 if least is None else confidence >= least
    if options.max_depth is not None and valid.any():
        valid &= depth * unit.known_metres(depth, valid, "`max_depth`") <= options.max_depth
    return Readings(np.where(valid, depth, 0), valid, confidence), unit


def _unit(shot: Shot, stored: np.ndarray, options: ReadOptions) -> Unit:
    """A capture's layout knows its own depth, so that is not guessed at."""
    bits, metres = _bits(stored), parse_unit(options.depth_unit) or shot.depth_unit
    encoding = options.depth_encoding
    if encoding == "auto" and bits == 16 and shot.depth_unit is None:
        path = Path(shot.depth) if isinstance(shot.depth, str | PathLike) else Path()
        raw = path.name if path.suffix.lower() in RAW_SUFFIXES else None
        encoding = guess_encoding(stored, raw, bool(metres) or options.kind == "disparity")
    kind = "disparity" if encoding == "stereo16" else options.kind
    return Unit(kind, bits, metres, "plain" if encoding == "auto" else encoding)


def _bits(depth: np.ndarray) -> int | None:
    """Wider and signed integers count as 16-bit when their values fit."""
    if depth.dtype.kind == "f" or depth.max() > SATURATED:
        return None
    return 8 if depth.dtype.itemsize == 1 else 16


def _beside(source: Source, what: str, depth: np.ndarray) -> np.ndarray:
    values = as_map(load_map(source, what).pixels, describe(source, what))
    if values.shape != depth.shape:
        raise InputError(f"{what} is shaped {values.shape}, but the depth map {depth.shape}")
    return values
