"""`depthlift evaluate DATASET`."""

import sys
from functools import partial
from pathlib import Path

import msgspec

from depthlift.cli.output import print_table, progress_bar
from depthlift.core.options import Align
from depthlift.datasets.dataset import Dataset
from depthlift.evaluation import tables
from depthlift.evaluation.evaluate import default_model, evaluate
from depthlift.evaluation.methods import read_predictions, run_model
from depthlift.evaluation.protocol import Protocol
from depthlift.evaluation.report import report_path, write_report
from depthlift.pipeline.lifter import load


def evaluate_dataset(
    dataset: Dataset,
    protocol: Protocol,
    models: list[str],
    predictions: Path | None,
    device: str,
    align: Align | None,
    json: bool,
    report: Path | None,
) -> None:
    page = report and report_path(report)
    if not (models or predictions):
        models = [default_model(protocol)]
    methods = {model: run_model(load(model, device), align) for model in models}
    plotted = list(methods)
    if predictions:
        # A folder may be named like a model.
        label = f"{predictions}/" if str(predictions) in methods else str(predictions)
        methods[label] = read_predictions(predictions)
    with progress_bar() as progress:
        track = partial(progress.track, description="")
        found = {label: evaluate(dataset, run, protocol, track) for label, run in methods.items()}
        if page:
            write_report(page, dataset, methods, found, plotted, track)
    if json:
        for label, scores in found.items():
            print(msgspec.json.encode({"method": label, **msgspec.to_builtins(scores)}).decode())
    else:
        first = next(iter(found.values()))
        headings, *rows = tables.means(found)
        print(tables.heading(first))
        print_table(headings, rows)
        for note in tables.notes(first):
            print(note)
    if page:
        print(f"The report is {page}", file=sys.stderr if json else sys.stdout)
