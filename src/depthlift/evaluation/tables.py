"""Evaluations as text, for the command line and the report alike. Tables start with a heading."""

from collections.abc import Mapping

from depthlift.evaluation.evaluate import Evaluation

Table = list[list[str]]


def heading(found: Evaluation) -> str:
    protocol = found.protocol
    facts = (
        found.dataset,
        f"x{protocol.scale}" if protocol.scale else "real coarse depth",
        protocol.shrink != "bicubic" and f"shrunk with {protocol.shrink}",
        protocol.photo != "own" and f"{protocol.photo} photo",
        protocol.drift != "none" and f"{protocol.drift} drift",
        protocol.noise and f"noise {protocol.noise}",
        f"{len(found.images)} images, errors in {found.unit}",
    )
    return ", ".join(str(fact) for fact in facts if fact)


def means(evaluations: Mapping[str, Evaluation]) -> Table:
    rows = [["method", "RMSE", "MAE", "edge RMSE", "flying pixels"]]
    for label, found in evaluations.items():
        errors = (f"{error:.3f}" for error in (found.rmse, found.mae, found.edge_rmse))
        rows.append([label, *errors, f"{found.flying:.2%}"])
    return rows + [[f"{p.method} (published)", f"{p.rmse:.2f}"] for p in found.published]


def each_image(evaluations: Mapping[str, Evaluation]) -> Table:
    columns = [found.images for found in evaluations.values()]
    rows = [[name, *(f"{column[name]['rmse']:.3f}" for column in columns)] for name in columns[0]]
    return [["image", *evaluations], *rows]


def notes(found: Evaluation) -> list[str]:
    sources = sorted({paper.source for paper in found.published})
    return [*(f"Published figures: {source}." for source in sources), *filter(None, [found.caveat])]
