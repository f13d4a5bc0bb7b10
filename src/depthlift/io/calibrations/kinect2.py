"""The folder that iai_kinect2's calibration writes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any


def is_kinect2(folder: Path) -> bool:
    return (folder / "calib_color.yaml").exists()


def read_kinect2(folder: Path, parse: Callable[[Path], dict[str, Any]]) -> dict[str, Any]:
    """As one OpenCV document."""
    colour, infrared, pose = (parse(folder / f"calib_{n}.yaml") for n in ("color", "ir", "pose"))
    return {
        "K_color": colour["cameraMatrix"],
        "dist_color": colour["distortionCoefficients"],
        "K_depth": infrared["cameraMatrix"],
        "dist_depth": infrared["distortionCoefficients"],
        "R": pose["rotation"],
        "t": pose["translation"],
    }
