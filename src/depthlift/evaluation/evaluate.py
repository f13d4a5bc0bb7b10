"""Scoring a method on a data set."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from depthlift.core.errors import InputError
from depthlift.datasets.dataset import Dataset
from depthlift.evaluation.methods import Method
from depthlift.evaluation.metrics import Scores, score
from depthlift.evaluation.protocol import Protocol, make_case
from depthlift.evaluation.published import Published, published_figures
from depthlift.runtime.cards import all_cards

DEFAULT_SCALE = 8


@dataclass(frozen=True)
class Evaluation:
    """Means over the images, then each image's scores."""

    dataset: str
    protocol: Protocol
    unit: str
    rmse: float
    mae: float
    edge_rmse: float
    flying: float
    images: dict[str, dict[str, float]]
    published: list[Published]
    caveat: str


def default_scale(dataset: Dataset) -> int | None:
    return None if dataset.has_coarse else DEFAULT_SCALE


def default_model(protocol: Protocol) -> str:
    """The benchmark model where it has weights for the input, and otherwise the general one."""
    as_in_papers = protocol.shrink == "bicubic" and not protocol.noise
    suits = as_in_papers and protocol.scale in all_cards()["lift-bicubic"].scales
    return "lift-bicubic" if suits else "lift"


def evaluate(
    dataset: Dataset,
    method: Method,
    protocol: Protocol,
    track: Callable[[list[str]], Iterable[str]] = iter,
) -> Evaluation:
    if protocol.scale is None and protocol.shrink != "bicubic":
        raise InputError("real coarse depth is not shrunk: give `scale`")
    if protocol.scale is None and (protocol.drift != "none" or protocol.photo == "second"):
        raise InputError("real coarse depth is scored with its own photo in place: give `scale`")
    scores: dict[str, Scores] = {}
    for name in track(list(dataset.pairs)):
        case = make_case(dataset, name, protocol)
        scores[name] = score(method(case), case.truth, case.known, dataset.score_factor)
    means = np.ma.masked_invalid(list(scores.values())).mean(0).filled(np.nan)
    return Evaluation(
        dataset=dataset.name,
        protocol=protocol,
        unit=dataset.score_unit,
        **Scores(*means.tolist())._asdict(),
        images={name: image._asdict() for name, image in scores.items()},
        published=published_figures(dataset.name, protocol),
        caveat=dataset.caveat,
    )
