"""ROS's camera_info: as a message, as ROS 1 and 2 print it, or as the calibrator saves it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from depthlift.io.calibrations.lenses import lens

SAVED_NAMES = {
    "image_width": "width",
    "image_height": "height",
    "camera_matrix": "k",
    "distortion_coefficients": "d",
    "projection_matrix": "p",
}


def is_camera_info(document: Mapping[str, Any]) -> bool:
    names = _facts(document).keys()
    return names >= {"distortion_model", "k", "d", "width", "height"} and "t" not in names


def camera_of_info(info: Mapping[str, Any], rectified: bool = False) -> dict[str, Any]:
    """A `Camera`'s fields, for the raw image or the `rectified` one."""
    facts = _facts(info)
    width, height, matrix = (
        facts["width"],
        facts["height"],
        np.reshape(_numbers(facts["k"]), (3, 3)),
    )
    distortion = lens(facts["distortion_model"], _numbers(facts["d"]))
    if rectified and np.any(projection := _numbers(facts.get("p", ()))):
        matrix, distortion = np.reshape(projection, (3, 4)), {}
    (fx, _, cx), (_, fy, cy) = matrix[:2, :3].tolist()
    region = facts.get("roi") or {}
    region = region if isinstance(region, Mapping) else vars(region)
    if region.get("width"):
        width, height = region["width"], region["height"]
        cx, cy = cx - region["x_offset"], cy - region["y_offset"]
    return {"width": width, "height": height, "fx": fx, "fy": fy, "cx": cx, "cy": cy} | distortion


def _facts(info: Mapping[str, Any]) -> dict[str, Any]:
    return {SAVED_NAMES.get(key, str(key).lower()): value for key, value in info.items()}


def _numbers(matrix: Any) -> np.ndarray:
    return np.asarray(matrix["data"] if isinstance(matrix, Mapping) else matrix, float)
