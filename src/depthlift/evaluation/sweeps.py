"""RMSE as one setting of the protocol varies."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from depthlift.core.errors import InputError, ModelError
from depthlift.datasets.dataset import Dataset
from depthlift.evaluation.evaluate import evaluate
from depthlift.evaluation.methods import Method
from depthlift.evaluation.protocol import Protocol

SWEEPS: dict[str, tuple] = {
    "scale": (4, 8, 16, 32),
    "noise": (0, 0.01, 0.02, 0.03, 0.04),
    "drift": ("none", "small", "full"),
}


@dataclass(frozen=True)
class Sweep:
    """`lines` holds, for each method, its RMSE by the index of the tick."""

    name: str
    ticks: tuple
    lines: list[dict[int, float]]

    @property
    def top(self) -> float:
        return max((rmse for line in self.lines for rmse in line.values()), default=0) or 1


def sweeps_for(protocol: Protocol) -> list[str]:
    """Real coarse depth has one scale and its own misalignment, so only noise can be added."""
    return list(SWEEPS) if protocol.scale else ["noise"]


def sweep(name: str, dataset: Dataset, methods: Sequence[Method], protocol: Protocol) -> Sweep:
    lines: list[dict[int, float]] = [{} for _ in methods]
    for line, method in zip(lines, methods, strict=True):
        for index, tick in enumerate(SWEEPS[name]):
            # A model may not take this scale, or the images may be too small for it.
            with suppress(ModelError, InputError):
                line[index] = evaluate(dataset, method, replace(protocol, **{name: tick})).rmse
    return Sweep(name, SWEEPS[name], lines)
