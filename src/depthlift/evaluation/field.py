"""Scoring models on real faults, beside the classical fills."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from depthlift.core.options import Align
from depthlift.core.tolerances import CONFIDENT_ERROR, SAME_SURFACE
from depthlift.datasets.field import FieldCase, read_field_case
from depthlift.evaluation.classical import FILLS
from depthlift.pipeline.lifter import Lifter

# Glass is scored where the sensor is this far off.
DECEIVED_FROM = 0.02


class FieldScores(NamedTuple):
    """Means over the scenes: the relative error, capped at 1; the share of pixels over 3% off;
    the share within 1%; and the confidence, which predicts that share. A fill's is NaN."""

    error: float
    wrong: float
    within: float
    confidence: float


def evaluate_field(
    inputs: Iterable[Path], models: Mapping[str, Lifter], align: Align | None = None
) -> dict[str, dict[str, FieldScores]]:
    """For each pattern, the scores of each fill and each model."""
    found: dict[str, dict[str, list[FieldScores]]] = defaultdict(lambda: defaultdict(list))
    for path in inputs:
        case, pattern = read_field_case(path), path.stem
        for name, fill in FILLS.items():
            found[pattern][name].append(score_case(case, pattern, fill(case.photo, case.depth)))
        for name, lifter in models.items():
            result = lifter(case.photo, case.depth, depth_unit="mm", align=align, fill="all")
            found[pattern][name].append(score_case(case, pattern, result.depth, result.confidence))
    return {
        pattern: {name: FieldScores(*np.mean(each, 0).tolist()) for name, each in methods.items()}
        for pattern, methods in found.items()
    }


def score_case(
    case: FieldCase, pattern: str, depth: np.ndarray, confidence: np.ndarray | None = None
) -> FieldScores:
    scored = case.truth > 0
    if pattern == "holes":
        scored &= case.depth == 0
    elif pattern == "glass":
        scored &= np.abs(case.depth - case.truth) > DECEIVED_FROM * case.truth
    ratios = depth[scored] / case.truth[scored]
    if pattern == "tof":
        # Two sensors disagree in scale by about a per cent, which no method can know.
        ratios = ratios / np.median(ratios)
    errors = np.abs(ratios - 1).clip(max=1)
    claimed = np.nan if confidence is None else confidence[scored].mean()
    shares = np.mean(errors > SAME_SURFACE), np.mean(errors < CONFIDENT_ERROR)
    return FieldScores(*map(float, (errors.mean(), *shares, claimed)))


def share_of_best_fill(methods: Mapping[str, FieldScores], name: str) -> float:
    return methods[name].error / max(min(methods[fill].error for fill in FILLS), 1e-9)
