"""The page that `evaluate --report` writes."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np

from depthlift.core.errors import OutputError
from depthlift.core.resample import resize_smoothly, size_of, with_longer_side
from depthlift.datasets.dataset import Dataset
from depthlift.evaluation import tables
from depthlift.evaluation.evaluate import Evaluation
from depthlift.evaluation.methods import Method
from depthlift.evaluation.protocol import make_case
from depthlift.evaluation.sweeps import sweep, sweeps_for
from depthlift.viewer.html import write_html
from depthlift.viewer.pictures import SHARE_COLOURS, colourise

PAGE = "report.html"
WORST_CASES, PLOTTED_IMAGES, PICTURE_SIDE = 4, 8, 960
# The error maps' scale ends at this many times the least mean RMSE. Colours go by the error's root.
ERROR_SPAN = 5


def report_path(wanted: Path) -> Path:
    """An .html file, or else a folder to put one in."""
    if wanted.suffix.lower() in (".html", ".htm") and not wanted.is_dir():
        return wanted
    if wanted.is_file():
        raise OutputError(f"{wanted} is a file: --report takes an .html file or a folder")
    return wanted / PAGE


def write_report(
    path: Path,
    dataset: Dataset,
    methods: Mapping[str, Method],
    evaluations: Mapping[str, Evaluation],
    plotted: list[str],
    track: Callable[[list[str]], Iterable[str]] = iter,
) -> None:
    """`plotted` names the methods that can be run on other input than they were scored on."""
    first, few = next(iter(evaluations.values())), dataset.sample(PLOTTED_IMAGES)
    winner = min(evaluations, key=lambda label: evaluations[label].rmse)
    greatest_error = ERROR_SPAN * evaluations[winner].rmse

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
            panels.append((caption, colourise(error**0.5, 0, greatest_error**0.5, SHARE_COLOURS)))
        size = with_longer_side(size_of(truth), PICTURE_SIDE)
        return [(caption, resize_smoothly(panel, size)) for caption, panel in panels]

    scores = evaluations[winner].images
    worst = sorted(scores, key=lambda name: scores[name]["rmse"], reverse=True)[:WORST_CASES]
    models = [methods[label] for label in plotted]
    write_html(
        path,
        "report.html",
        heading=tables.heading(first),
        means=tables.means(evaluations),
        notes=tables.notes(first),
        images=tables.each_image(evaluations),
        winner=winner,
        measured=len(evaluations),
        plotted=plotted,
        real_depth=first.protocol.scale is None,
        plotted_images=len(few.pairs),
        plots=[
            sweep(name, few, models, first.protocol) for name in track(sweeps_for(first.protocol))
        ],
        worst={name: pictures(name) for name in worst},
        greatest_error=greatest_error,
        unit=first.unit,
    )
