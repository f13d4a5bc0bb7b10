"""Kalibr's chain of cameras. Their topics tell the depth camera from the photo's."""

from typing import Any

import numpy as np

from depthlift.io.calibrations.lenses import lens
from depthlift.io.calibrations.opencv import DEPTH_WORDS, words_of


def from_kalibr(document: dict[str, Any]) -> dict[str, Any]:
    chain = [
        document[f"cam{number}"] for number in range(len(document)) if f"cam{number}" in document
    ]
    of_depth = [bool(DEPTH_WORDS & set(words_of(str(entry.get("rostopic"))))) for entry in chain]
    if len(chain) == 1:
        return {"depth" if of_depth[0] else "photo": _camera(chain[0])}
    if len(chain) > 2 or sum(of_depth) != 1:
        raise ValueError(
            "keep the photo's camera alone, or with one whose rostopic names depth, ir or infra"
        )
    first_to_second = np.array(chain[1]["T_cn_cnm1"], float)
    pose = first_to_second if of_depth[0] else np.linalg.inv(first_to_second)
    return {
        "photo": _camera(chain[of_depth.index(False)]),
        "depth": _camera(chain[of_depth.index(True)]),
        "rotation": pose[:3, :3].tolist(),
        "translation": pose[:3, 3].tolist(),
    }


def _camera(entry: dict[str, Any]) -> dict[str, Any]:
    if entry["camera_model"] != "pinhole":
        raise ValueError(f"the camera model {entry['camera_model']} is not supported")
    names = "width", "height", "fx", "fy", "cx", "cy"
    camera = dict(zip(names, [*entry["resolution"], *entry["intrinsics"]], strict=True))
    return camera | lens(entry["distortion_model"], entry["distortion_coeffs"])
