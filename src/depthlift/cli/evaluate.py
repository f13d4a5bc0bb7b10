"""`depthlift evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from depthlift.core.errors import InputError, needs_extra
from depthlift.core.options import MAX_RATIO, Align, Drift, Photo, Shrink

SIMULATED = Path("simulated")


def evaluate(
    dataset: Path,
    /,
    *,
    scale: Annotated[int | None, Parameter(validator=Number(gte=1, lte=MAX_RATIO))] = None,
    shrink: Shrink = "bicubic",
    model: list[str] | None = None,
    predictions: Path | None = None,
    photo: Photo = "own",
    gap: Annotated[int, Parameter(validator=Number(gte=1))] = 1,
    drift: Drift = "none",
    noise: Annotated[float, Parameter(validator=Number(gte=0, lte=1))] = 0.0,
    seed: int = 0,
    limit: Annotated[int | None, Parameter(validator=Number(gte=1))] = None,
    align: Align | None = None,
    device: str = "cpu",
    json: bool = False,
    report: Path | None = None,
) -> None:
    """Score models, or another method's output, under the papers' protocol.

    Args:
        dataset: A folder with rgb/ and depth/, a public set in its own layout, the field set of
            real faults, or the word simulated, for the suite of simulated sensors.
        scale: How many times to shrink the truth. Default: 8, or the set's real coarse depth.
        shrink: The filter, of Pillow's, to shrink it with.
        model: A name or a weights file; repeat it to compare several. Default: lift-bicubic
            for the papers' protocol, and otherwise lift.
        predictions: A folder of another method's depth maps to score.
        photo: Each pair's own, a second view of it, another scene's, or flat grey.
        gap: How many frames later a sequence's second view is taken.
        drift: Shift, turn and zoom the photo, by a small amount or over the full range.
        noise: Add Gaussian noise of this deviation, as a share of the depth's range.
        seed: For the drift, the noise and the simulated sensors.
        limit: Score a fixed random choice of this many pairs.
        align: Whether the model aligns the photo first. Default: auto for the lift models.
        device: cpu or cuda.
        json: Print a line of JSON for each method, with each image's scores.
        report: An .html file, or a folder to put one in: scores, plots, and the worst cases.
    """
    from depthlift.cli.evaluate_dataset import evaluate_dataset
    from depthlift.datasets.field import field_inputs
    from depthlift.datasets.layouts import open_dataset
    from depthlift.evaluation.evaluate import default_scale
    from depthlift.evaluation.protocol import Protocol

    protocol = Protocol(scale, photo, drift, noise, seed, shrink)
    if dataset == SIMULATED and not dataset.exists():
        if predictions or report or protocol != Protocol(None, seed=seed):
            raise InputError("simulated takes only --model, --align, --limit, --seed and --json")
        with needs_extra("train", "the suite of simulated sensors"):
            from depthlift.cli.evaluate_simulated import evaluate_simulated
        evaluate_simulated(model or ["lift"], device, align, limit, seed, json)
        return
    if inputs := field_inputs(dataset):
        if predictions or report or limit or protocol != Protocol(None):
            raise InputError("the field set takes only --model, --align, --device and --json")
        from depthlift.cli.evaluate_field import print_field_scores

        print_field_scores(inputs, model or ["lift"], device, align, json)
        return
    data = open_dataset(dataset, gap=gap if photo == "second" else 0).sample(limit)
    protocol = replace(protocol, scale=scale or default_scale(data))
    evaluate_dataset(data, protocol, model or [], predictions, device, align, json, report)
