"""`depthlift evaluate`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from depthlift.cli.output import print_table, progress_bar
from depthlift.core.errors import InputError
from depthlift.core.options import MAX_RATIO, Align, Drift, Photo

if TYPE_CHECKING:
    from depthlift.evaluation.evaluate import Evaluation


def evaluate(
    dataset: Path,
    /,
    *,
    scale: Annotated[int | None, Parameter(validator=Number(gte=1, lte=MAX_RATIO))] = None,
    model: str | None = None,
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
) -> None:
    """Score a model, or another method's output, under the papers' protocol.

    Args:
        dataset: A folder with rgb/ and depth/, or a public set in its own layout.
        scale: How many times to shrink the truth. Default: 8, or the set's real coarse depth.
        model: A name or a weights file. Default: lift-bicubic, or lift for real coarse depth.
        predictions: A folder of depth maps to score in place of a model's.
        photo: Each pair's own, a second view of it, another scene's, or flat grey.
        gap: How many frames later a sequence's second view is taken.
        drift: Shift, turn and zoom the photo, by a small amount or over the full range.
        noise: Add Gaussian noise of this deviation, as a share of the depth's range.
        seed: For the drift and the noise.
        limit: Score a fixed random choice of this many pairs.
        align: Whether the model aligns the photo first. Default: auto for the lift models.
        device: cpu or cuda.
        json: Print JSON, with each image's scores.
    """
    import msgspec

    from depthlift.datasets.layouts import open_dataset
    from depthlift.evaluation import evaluate as evaluation
    from depthlift.evaluation.methods import read_predictions, run_model
    from depthlift.evaluation.protocol import Protocol
    from depthlift.pipeline.lifter import load

    if model and predictions:
        raise InputError("give --model or --predictions, not both")
    data = open_dataset(dataset, gap=gap if photo == "second" else 0).sample(limit)
    protocol = Protocol(scale or evaluation.default_scale(data), photo, drift, noise, seed)
    if predictions:
        label, method = str(predictions), read_predictions(predictions)
    else:
        label = model or evaluation.default_model(protocol)
        method = run_model(load(label, device), align)
    with progress_bar() as progress:
        found = evaluation.evaluate(data, method, protocol, partial(progress.track, description=""))
    if json:
        print(msgspec.json.encode({"method": label, **msgspec.to_builtins(found)}).decode())
    else:
        _print_scores(label, found)


def _print_scores(label: str, found: "Evaluation") -> None:
    protocol = found.protocol
    facts = (
        found.dataset,
        f"x{protocol.scale}" if protocol.scale else "real coarse depth",
        protocol.photo != "own" and f"{protocol.photo} photo",
        protocol.drift != "none" and f"{protocol.drift} drift",
        protocol.noise and f"noise {protocol.noise}",
        f"{len(found.images)} images, errors in {found.unit}",
    )
    print(*filter(None, facts), sep=", ")
    errors = (f"{error:.3f}" for error in (found.rmse, found.mae, found.edge_rmse))
    rows = [[label, *errors, f"{found.flying:.2%}"]]
    rows += [[f"{paper.method} (published)", f"{paper.rmse:.2f}"] for paper in found.published]
    print_table(["method", "RMSE", "MAE", "edge RMSE", "flying pixels"], rows)
    for source in sorted({paper.source for paper in found.published}):
        print(f"Published figures: {source}.")
    if found.caveat:
        print(found.caveat)
