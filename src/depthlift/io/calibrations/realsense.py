"""RealSense's parameters: as JSON under the SDK's field names, or as its viewer's CSV."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from depthlift.core.resample import Size
from depthlift.io.calibrations.intrinsics import named_camera
from depthlift.io.tables import read_lines

VIEWER_NAMES = {"resolution x": "width", "resolution y": "height", "distorsion": "model"}


def from_realsense(document: dict[str, Any], photo: Size, depth: Size) -> dict[str, Any]:
    fields = {"photo": named_camera(document["color_intrinsics"], photo)}
    if "depth_intrinsics" not in document:
        return fields
    extrinsics = document["extrinsics"]
    return fields | {
        "depth": named_camera(document["depth_intrinsics"], depth),
        # The SDK lists the rotation column by column.
        "rotation": np.reshape(extrinsics["rotation"], (3, 3)).T.tolist(),
        "translation": extrinsics["translation"],
    }


def viewer_file_beside(image: Path) -> Path | None:
    """The viewer saves NAME_metadata.csv with each NAME.raw and NAME.png."""
    path = image.with_name(f"{image.stem}_metadata.csv")
    return path if path.is_file() else None


def read_viewer_facts(path: Path) -> dict[str, str]:
    """Under the names that `named_camera` takes."""
    rows = (re.split(r"[,;\t]", line.replace('"', ""), maxsplit=1) for line in read_lines(path))
    facts = {row[0].strip().lower(): row[1].strip(",;\t ") for row in rows if len(row) == 2}
    return {VIEWER_NAMES.get(name, name): value.replace(",", ".") for name, value in facts.items()}
