"""KITTI's lines of NAME: NUMBERS, for the left colour camera and the LiDAR."""

import re
from typing import Any

import numpy as np

from depthlift.core.resample import Size
from depthlift.io.calibrations.opencv import matrix_camera

# The object, odometry, tracking and raw sets each have their own names.
PROJECTION = ("P2", "P_rect_02")
RECTIFICATION = ("R0_rect", "R_rect", "R_rect_00")
LIDAR = ("Tr_velo_to_cam", "Tr_velo_cam", "Tr")


def read_kitti(text: str) -> dict[str, list[str]]:
    return {name: rest.split() for name, rest in re.findall(r"(?m)^\s*([A-Z]\w*)\s*:?(.*)$", text)}


def is_kitti(document: dict[str, Any]) -> bool:
    return any(name in document for name in PROJECTION)


def from_kitti(document: dict[str, Any], photo: Size) -> dict[str, Any]:
    def matrix(names: tuple[str, ...]) -> np.ndarray | None:
        found = (np.array(document[name], float) for name in names if name in document)
        return next((numbers.reshape(3, -1) for numbers in found), None)

    projection, rectification, lidar = map(matrix, (PROJECTION, RECTIFICATION, LIDAR))
    rotation, translation = matrix(("R",)), matrix(("T",))
    assert projection is not None
    fields: dict[str, Any] = {"photo": matrix_camera(projection[:, :3], None, photo)}
    if lidar is None and rotation is not None and translation is not None:
        lidar = np.hstack([rotation, translation])
    if lidar is not None:
        pose = lidar if rectification is None else rectification @ lidar
        # The projection's last column is this camera's offset from the reference camera.
        intrinsics, offset = projection[:, :3], projection[:, 3]
        moved = np.linalg.solve(intrinsics, offset)
        pose[:, 3] += moved
        fields["lidar"] = pose.tolist()
    return fields
