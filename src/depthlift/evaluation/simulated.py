"""Scoring a model on the suite of simulated sensors. Needs PyTorch."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from depthlift.core.options import Align
from depthlift.core.resample import resize_mask, size_of
from depthlift.evaluation import reliability
from depthlift.evaluation.metrics import score
from depthlift.pipeline.lifter import Lifter, load
from depthlift.pipeline.result import Result
from depthlift.synthetic.suite import SUITE, Reading, reading, still_frames

ROOMS, STILL_ROOMS, STILL_FRAMES = 16, 3, 6


@dataclass(frozen=True)
class SensorScores:
    """`rmse`, `flying` and `flicker` are shares of bicubic's, and `sparsification` is a share
    of that of ranking pixels by the result's slope."""

    rmse: float
    flying: float
    sparsification: float
    surface_shift: float
    calibration: float
    flicker: float


def evaluate_sensors(
    lifter: Lifter,
    align: Align | None = None,
    rooms: int = ROOMS,
    seed: int = 0,
    track: Callable[[list[str]], Iterable[str]] = iter,
) -> dict[str, SensorScores]:
    return {name: _evaluate(name, lifter, align, rooms, seed) for name in track(list(SUITE))}


def _evaluate(
    name: str, lifter: Lifter, align: Align | None, rooms: int, seed: int
) -> SensorScores:
    bicubic = load("bicubic")
    measures, confidences, errors = [], [], []
    for frame in (reading(name, room, seed) for room in range(rooms)):
        result = lifter(frame.photo, frame.depth, align=align, fill="all")
        plain = bicubic(frame.photo, frame.depth, fill="all").depth
        errors.append(np.abs(result.depth / frame.truth - 1).ravel())
        confidences.append(result.confidence.ravel())
        measures.append(_against_baselines(frame, result, plain, errors[-1]))
    ours, baselines = np.ma.masked_invalid(measures).mean(0).filled(np.nan).T
    rmse, flying, sparsification, shift = (ours / baselines).tolist()
    calibration = reliability.calibration_error(np.concatenate(confidences), np.concatenate(errors))
    flicker, plain_flicker = (_flicker(name, one, align, rooms, seed) for one in (lifter, bicubic))
    return SensorScores(rmse, flying, sparsification, shift, calibration, flicker / plain_flicker)


def _against_baselines(
    frame: Reading, result: Result, plain: np.ndarray, error: np.ndarray
) -> list[tuple[float, ...]]:
    """RMSE, flying pixels, sparsification error and surface shift, each beside its baseline."""
    ours, theirs = (score(depth, frame.truth, frame.truth > 0) for depth in (result.depth, plain))
    doubts = -result.confidence, reliability.slope(result.depth)
    measured = resize_mask(frame.depth > 0, size_of(plain))
    return [
        (ours.rmse, theirs.rmse),
        (ours.flying, theirs.flying),
        tuple(reliability.sparsification_error(doubt.ravel(), error) for doubt in doubts),
        (reliability.surface_shift(result.depth, plain, measured), 1),
    ]


def _flicker(name: str, lifter: Lifter, align: Align | None, rooms: int, seed: int) -> float:
    total = 0.0
    for room in range(min(rooms, STILL_ROOMS)):
        stream, frames = lifter.stream(), still_frames(name, room, seed, STILL_FRAMES)
        total += reliability.flicker(
            [stream(frame.photo, frame.depth, align=align, fill="all").depth for frame in frames]
        )
    return total
