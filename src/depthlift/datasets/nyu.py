"""NYU Depth v2: the official labelled file, and the 8-bit copy."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from depthlift.core.errors import InputError, needs_extra, reading
from depthlift.datasets.dataset import Dataset, Pair
from depthlift.datasets.folders import open_folders
from depthlift.io.tables import read_rows

# The papers train on the first 1000 frames and test on the other 449.
TRAINING_FRAMES = 1000


def open_nyu_mat(path: Path, training: bool, gap: int) -> Dataset | None:
    if path.suffix.lower() != ".mat":
        return None
    if gap:
        raise InputError("NYU's frames are stills, with no second view")
    with needs_extra("formats", "reading NYU's .mat file"):
        import h5py

    def read(index: int) -> Pair:
        # MATLAB stores columns first.
        with reading(path, "the NYU file"), h5py.File(path) as file:
            photo, truth = (
                np.ascontiguousarray(file[key][index].T) for key in ("images", "depths")
            )
        return Pair(photo, truth.astype(np.float32), truth > 0)

    with reading(path, "the NYU file"), h5py.File(path) as file:
        frames = range(len(file["depths"]))
    split = frames[:TRAINING_FRAMES] if training else frames[TRAINING_FRAMES:]
    return Dataset("nyu", {f"{index:05}": partial(read, index) for index in split}, "cm", 100)


def open_quantised_nyu(root: Path, training: bool, gap: int) -> Dataset | None:
    """Folders of photos and 8-bit depth, with each frame's greatest depth in a table."""
    table = root / "max_depth_m.csv"
    if not table.is_file() or (dataset := open_folders(root, training, gap)) is None:
        return None
    with reading(table, "the depth ranges"):
        ranges = {
            int(row["index"]): float(row["max_depth_m"])
            for row in read_rows(table, "index", "max_depth_m")
        }
        pairs = {
            name: partial(_in_metres, read, ranges[int(name)], training)
            for name, read in dataset.pairs.items()
        }
    caveat = "This copy of NYU has 8-bit depth, so its scores are not the papers' scores."
    return Dataset("nyu", pairs, "cm", 100, caveat=caveat)


def _in_metres(read: Callable[[], Pair], max_depth: float, remove_steps: bool) -> Pair:
    pair = read()
    levels = pair.truth
    if remove_steps:
        levels = cv2.bilateralFilter(levels, 7, 1.5, 2.5).clip(levels - 0.5, levels + 0.5)
    metres = (levels + 0.5) * (max_depth / 255)
    return replace(pair, truth=metres, known=np.ones_like(pair.known))
