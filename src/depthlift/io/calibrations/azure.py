"""Azure Kinect's factory JSON, whose intrinsics are shares of the whole sensor."""

from typing import Any

import numpy as np

from depthlift.core.resample import Size

# For the narrow depth modes: the size of the whole (binned) sensor, and where the crop starts.
NARROW_MODES = {(640, 576): (1024, 192, 180), (320, 288): (512, 96, 90)}


def from_azure(document: dict[str, Any], photo: Size, depth: Size) -> dict[str, Any]:
    cameras = {
        camera["Purpose"].removeprefix("CALIBRATION_CameraPurpose"): camera
        for camera in document["CalibrationInformation"]["Cameras"]
    }
    colour = cameras["PhotoVideo"]
    if depth not in NARROW_MODES and depth[0] != depth[1]:
        raise ValueError(f"an Azure Kinect has no depth mode of {depth[0]}x{depth[1]}")
    side, left, top = NARROW_MODES.get(depth, (depth[0], 0, 0))
    # A 16:9 photo is the middle of the sensor.
    sensor_height = photo[0] * colour["SensorHeight"] / colour["SensorWidth"]
    return {
        "photo": _camera(
            colour, photo, (photo[0], sensor_height), (0, (sensor_height - photo[1]) / 2)
        ),
        "depth": _camera(cameras["Depth"], depth, (side, side), (left, top)),
        "rotation": np.reshape(colour["Rt"]["Rotation"], (3, 3)).tolist(),
        "translation": colour["Rt"]["Translation"],
    }


def _camera(
    entry: dict[str, Any], size: Size, sensor: tuple[float, float], crop: tuple[float, float]
) -> dict[str, Any]:
    parameters = map(float, entry["Intrinsics"]["ModelParameters"][:14])
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = parameters
    return {
        "width": size[0],
        "height": size[1],
        "fx": fx * sensor[0],
        "fy": fy * sensor[1],
        "cx": cx * sensor[0] - crop[0] - 0.5,
        "cy": cy * sensor[1] - crop[1] - 0.5,
        "distortion": (k1, k2, p1, p2, k3, k4, k5, k6),
    }
