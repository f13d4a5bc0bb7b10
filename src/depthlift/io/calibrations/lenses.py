"""What other tools call their models of a lens."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

FISHEYE = (
    "equidistant",
    "equi",
    "fisheye",
    "kannalabrandt4",
    "kannalabrandt",
    "kb4",
    "opencvfisheye",
)
BROWN_CONRADY = (
    *("", "none", "pinhole", "simplepinhole", "opencv", "fullopencv", "radtan", "radialtangential"),
    *("plumbbob", "rationalpolynomial", "brownconrady"),
    # RealSense projects through these two much as through the plain one.
    *("modifiedbrownconrady", "inversebrownconrady"),
)
# RealSense's rs2_distortion, by number.
REALSENSE_MODELS = dict(
    enumerate(
        [
            "none",
            "modified brown conrady",
            "inverse brown conrady",
            "ftheta",
            "brown conrady",
            "kannala brandt4",
        ]
    )
)


def lens(model: object, coefficients: ArrayLike) -> dict[str, Any]:
    """A `Camera`'s fields for a model's name, or RealSense's number, and its coefficients."""
    name = str(model or "")
    if isinstance(model, int | float) or name.isdigit():
        name = REALSENSE_MODELS.get(int(float(name or 0)), name)
    key = re.sub(r"[^a-z\d]", "", name.lower()).removeprefix("rs2").removeprefix("distortion")
    numbers = np.ravel(coefficients).astype(float).tolist()
    if key in FISHEYE:
        return {"fisheye": True, "distortion": _trimmed([*numbers, 0, 0, 0, 0], 4)}
    if key not in BROWN_CONRADY:
        raise ValueError(f"the lens model {name} is not supported")
    # OpenCV's rational model is written with six more zeros.
    return {"distortion": _trimmed(numbers, 8)}


def _trimmed(numbers: list[float], count: int) -> list[float]:
    return numbers if any(numbers[count:]) else numbers[:count]
