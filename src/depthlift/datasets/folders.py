"""Sets kept as one folder of photos, one of ground truth and, perhaps, one of coarse depth."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from depthlift.core.errors import InputError
from depthlift.datasets.dataset import Dataset, Files, readers
from depthlift.io.pairing import PHOTO_FOLDERS, FileMatcher, files_in, subfolder

TRUTH_FOLDERS = ("depth", "truth")
COARSE_FOLDERS = ("depthlr", "coarse")


def open_folders(root: Path, training: bool, gap: int) -> Dataset | None:
    photos, truths = subfolder(root, PHOTO_FOLDERS), subfolder(root, TRUTH_FOLDERS)
    if photos is None or truths is None:
        return None
    coarse = subfolder(root, COARSE_FOLDERS)
    truth_files = files_in(truths)
    names = [path.stem for path in truth_files]
    if len(set(names)) < len(names):
        raise InputError(f"two files in {truths} differ only in their suffix")
    columns = [_matches(names, photos), truth_files]
    columns += [_matches(names, coarse)] if coarse else []
    files = dict(zip(names, map(Files, *columns, strict=True), strict=True))
    dataset = Dataset(root.resolve().name, readers(files, gap), has_coarse=coarse is not None)
    return _as_public_set(dataset, names[0])


def _matches(names: list[str], folder: Path) -> list[Path]:
    return list(map(FileMatcher(files_in(folder)).match, names))


def _as_public_set(dataset: Dataset, first: str) -> Dataset:
    """Recognises the benchmarks by their file names, which outlast a renamed folder."""
    if first.endswith("_HR_gt"):
        return replace(dataset, name="rgbdd", score_unit="cm", score_factor=0.1)
    if first.endswith("_output_depth"):
        name = "middlebury" if first.startswith("Middlebury") else "lu"
        levels = replace(dataset, name=name, score_unit="levels", kind="disparity")
        # The papers score level 0 like any other.
        return levels.converted(lambda pair: replace(pair, known=np.ones_like(pair.known)))
    if dataset.name.lower() == "dydtof":
        return replace(dataset, name="dydtof", score_unit="cm", score_factor=100)
    return dataset
