"""Weighing the clues: a small perceptron, which `recipes/scan_judge.py` fits to generated scans."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from depthlift.core.settings import Settings

SHIPPED = Path(__file__).with_name("judge.json")


class Judge(Settings, frozen=True):
    """Each layer has a row for each of its outputs: the weights, and then the bias."""

    layers: Sequence[Sequence[Sequence[float]]]
    format: Literal[1] = 1

    def __call__(self, clues: np.ndarray) -> np.ndarray:
        """From (count, pixels) to (pixels,). Above 0, the other depth is the better bet."""
        for number, layer in enumerate(self.layers):
            matrix = np.array(layer, np.float32)
            clues = matrix[:, :-1] @ (np.maximum(clues, 0) if number else clues) + matrix[:, -1:]
        return clues[0]


@cache
def shipped_judge() -> Judge:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Judge)
