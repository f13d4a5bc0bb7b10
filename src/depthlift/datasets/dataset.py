"""A data set: photos with ground truth, read on demand."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from depthlift.core.errors import InputError
from depthlift.core.holes import measured
from depthlift.core.options import Kind
from depthlift.core.resample import same_shape, size_of
from depthlift.io.maps import read_map
from depthlift.io.photos import read_photo


@dataclass(frozen=True)
class Pair:
    """A photo, uint8 (H, W, 3), and its true depth, float32 (H, W).

    `known` marks the pixels of `truth` that hold ground truth. `coarse` (h, w) is what a real
    sensor read, if the set has that, with holes as 0.
    """

    photo: np.ndarray
    truth: np.ndarray
    known: np.ndarray
    coarse: np.ndarray | None = None


class Files(NamedTuple):
    photo: Path
    truth: Path
    coarse: Path | None = None


@dataclass(frozen=True)
class Dataset:
    """`pairs` maps each pair's name to its reader. A score is an error times `score_factor`."""

    name: str
    pairs: Mapping[str, Callable[[], Pair]]
    score_unit: str = "file units"
    score_factor: float = 1.0
    kind: Kind = "depth"
    has_coarse: bool = False
    caveat: str = ""

    def sample(self, limit: int | None) -> Dataset:
        """At most `limit` pairs, always the same ones."""
        if limit is None or limit >= len(self.pairs):
            return self
        chosen = sorted(random.Random(0).sample(list(self.pairs), limit))
        return replace(self, pairs={name: self.pairs[name] for name in chosen})

    def converted(self, convert: Callable[[Pair], Pair]) -> Dataset:
        def read(original: Callable[[], Pair]) -> Pair:
            return convert(original())

        return replace(self, pairs={name: partial(read, r) for name, r in self.pairs.items()})


def readers(files: Mapping[str, Files], gap: int = 0) -> dict[str, Callable[[], Pair]]:
    """With a gap, each depth gets the photo that many frames later in its folder."""
    pairs: dict[str, Callable[[], Pair]] = {}
    for _, group in groupby(files, lambda name: files[name].photo.parent):
        names = list(group)
        for name, later in zip(names, names[gap:], strict=False):
            pairs[name] = partial(read_pair, files[name]._replace(photo=files[later].photo))
    return pairs


def name_within(root: Path, path: Path) -> str:
    return "-".join(path.relative_to(root).with_suffix("").parts)


def read_pair(files: Files) -> Pair:
    photo, truth = read_photo(files.photo), read_map(files.truth).astype(np.float32)
    if photo.shape[:2] != truth.shape:
        raise InputError(f"{files.photo} and its ground truth {files.truth} differ in size")
    known = measured(truth)
    if not known.any():
        raise InputError(f"the ground truth {files.truth} has no valid pixel")
    if files.coarse is None:
        return Pair(photo, truth, known)
    coarse = read_map(files.coarse).astype(np.float32)
    if coarse.size > truth.size or not same_shape(size_of(coarse), size_of(truth)):
        raise InputError(f"{files.coarse} is not a smaller map of the view in {files.truth}")
    return Pair(photo, truth, known, np.where(measured(coarse), coarse, 0))
