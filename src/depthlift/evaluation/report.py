"""The page that `evaluate --report` writes."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np

from depthlift.core.resample import resize_smoothly, size_of, with_longer_side
from depthlift.datasets.dataset import Dataset
from depthlift.evaluation import tables
from depthlift.evaluation.evaluate import Evaluation
from depthlift.evaluation.methods import Method
from depthlift.evaluation.protocol import make_case
from depthlift.evaluation.sweeps import SWEEPS, sweep
from depthlift.viewer.html import write_html
from depthlift.viewer.pictures import SHARE_COLOURS, colourise

PAGE = "report.html"
WORST_CASES, PLOTTED_IMAGES, PICTURE_SIDE = 4, 8, 640
# The error maps' scale ends at this many times the greatest mean RMSE.
ERROR_SPAN = 5


def write_report(
    folder: Path,
    dataset: Dataset,
    methods: Mapping[str, Method],
    evaluations: Mapping[str, Evaluation],
    plotted: list[str],
    track: Callable[[list[str]], Iterable[str]] = iter,
) -> Path:
    """`plotted` names the methods that can be run on other input than they were scored on."""
    first, few = next(iter(evaluations.values())), dataset.sample(PLOTTED_IMAGES)
    greatest_error = ERROR_SPAN * max(found.rmse for found in evaluations.values())

    def total_rmse(name: str) -> float:
        return sum(found.images[name]["rmse"] for found in evaluations.values())

    def pictures(name: str) -> list[tuple[str, np.ndarray]]:
        case = make_case(dataset, name, first.protocol)
        truth = np.where(case.known, case.truth, np.nan)
        panels = [
            ("photo", case.photo),
            ("truth", colourise(truth, *np.nanpercentile(truth, [1, 99]))),
        ]
        for label, method in methods.items():
            error = np.abs(method(case) - truth) * dataset.score_factor
            caption = f"{label}: {evaluations[label].images[name]['rmse']:.3f}"
            panels.append((caption, colourise(error, 0, greatest_error, SHARE_COLOURS)))
        size = with_longer_side(size_of(truth), PICTURE_SIDE)
        return [(caption, resize_smoothly(panel, size)) for caption, panel in panels]

    worst = sorted(first.images, key=total_rmse, reverse=True)[:WORST_CASES]
    models = [methods[label] for label in plotted]
    write_html(
        folder / PAGE,
        "report.html",
        heading=tables.heading(first),
        means=tables.means(evaluations),
        notes=tables.notes(first),
        images=tables.each_image(evaluations),
        plotted=plotted,
        plotted_images=len(few.pairs),
        plots=[sweep(name, few, models, first.protocol) for name in track(list(SWEEPS))],
        worst={name: pictures(name) for name in worst},
        greatest_error=greatest_error,
        unit=first.unit,
    )
    return folder / PAGE
