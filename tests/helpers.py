from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from depthlift.core.resample import resize_smoothly, scaled, size_of

ROOT = Path(__file__).parents[1]


class Scene(NamedTuple):
    photo: np.ndarray
    truth: np.ndarray

    def coarse(self, ratio=8):
        return resize_smoothly(self.truth, scaled(size_of(self.truth), 1 / ratio)).copy()


def save(path, array, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".npy":
        np.save(path, array)
    else:
        Image.fromarray(array).save(path, **options)
    return path


def millimetres(depth):
    return np.rint(depth * 1000).astype(np.uint16)


def rmse(depth, truth):
    return float(np.sqrt(np.mean((depth - truth) ** 2)))
