"""Recognising a data set by its layout."""

from pathlib import Path

from depthlift.core.errors import InputError
from depthlift.datasets import hypersim, nyu, releases
from depthlift.datasets.dataset import Dataset
from depthlift.datasets.folders import open_folders

LAYOUTS = (
    nyu.open_nyu_mat,
    nyu.open_quantised_nyu,
    open_folders,
    releases.open_stereo,
    releases.open_rgbdd,
    hypersim.open_hypersim,
    releases.open_diml,
    releases.open_dydtof,
)


def open_dataset(path: Path, training: bool = False, gap: int = 0) -> Dataset:
    """The set at `path`. Where it has splits of its own, `training` picks one.

    With a `gap`, each photo is a second view: from that many frames later, or the other camera.
    """
    if not path.exists():
        raise InputError(f"there is no data set at {path}")
    dataset = next(filter(None, (layout(path, training, gap) for layout in LAYOUTS)), None)
    if dataset is None:
        raise InputError(f"{path} is in no known layout: it should hold folders rgb/ and depth/")
    if not dataset.pairs:
        wanted = f" {gap} frames apart" if gap else f" for {'training' if training else 'testing'}"
        raise InputError(f"{path} holds no pairs{wanted}")
    return dataset
