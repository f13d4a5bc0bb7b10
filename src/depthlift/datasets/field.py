"""The field set: a folder for each scene, with photo.jpg, truth.png and real sensors' input."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from depthlift.core.errors import InputError
from depthlift.io.maps import read_map
from depthlift.io.photos import read_photo

PATTERNS = ("tof", "stereo", "lidar", "points", "holes", "glass")


class FieldCase(NamedTuple):
    """Depth and truth are float32 millimetres, with 0 for no reading."""

    photo: np.ndarray
    depth: np.ndarray
    truth: np.ndarray


def field_inputs(root: Path) -> list[Path]:
    """Each is named after its pattern. There is none unless `root` has the field set's layout."""
    inputs = (path for pattern in PATTERNS for path in sorted(root.glob(f"*/{pattern}.png")))
    return [path for path in inputs if path.with_name("truth.png").exists()]


def read_field_case(path: Path) -> FieldCase:
    photo = read_photo(path.with_name("photo.jpg"))
    depth, truth = (read_map(p).astype(np.float32) for p in (path, path.with_name("truth.png")))
    if truth.shape != photo.shape[:2]:
        raise InputError(f"the truth and the photo in {path.parent} differ in size")
    if path.stem in ("holes", "glass") and depth.shape != truth.shape:
        raise InputError(f"{path} must have the size of its truth")
    if not (depth.any() and truth.any()):
        raise InputError(f"{path} or its truth has no reading")
    return FieldCase(photo, depth, truth)
