"""`depthlift evaluate` on the field set."""

import math
from pathlib import Path

import msgspec

from depthlift.cli.output import print_table, progress_bar
from depthlift.core.options import Align
from depthlift.evaluation.field import FieldScores, evaluate_field, share_of_best_fill
from depthlift.pipeline.lifter import load

HEADINGS = "input", "method", "error", "of best fill", "over 3%", "under 1%", "confidence"


def print_field_scores(
    inputs: list[Path], models: list[str], device: str, align: Align | None, json: bool
) -> None:
    lifters = {model: load(model, device) for model in models}
    with progress_bar() as progress:
        found = evaluate_field(progress.track(inputs, description=""), lifters, align)
    if json:
        for name in next(iter(found.values())):
            patterns = {
                pattern: methods[name]._asdict()
                | {"of_best_fill": share_of_best_fill(methods, name)}
                for pattern, methods in found.items()
            }
            print(msgspec.json.encode({"method": name, "inputs": patterns}).decode())
        return
    rows = (
        [pattern, name, *_cells(scores, share_of_best_fill(methods, name))]
        for pattern, methods in found.items()
        for name, scores in methods.items()
    )
    print_table(HEADINGS, rows)


def _cells(scores: FieldScores, share: float) -> list[str]:
    shares = scores.wrong, scores.within, scores.confidence
    percentages = ("" if math.isnan(value) else f"{value:.1%}" for value in shares)
    return [f"{scores.error:.2%}", f"{share:.2f}", *percentages]
