"""Intrinsics and poses, in the files that Open3D and nerfstudio read."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from depthlift.core.camera import Camera
from depthlift.io.poses import FLIP_AXES

MANIFESTS = ("intrinsic.json", "trajectory.json", "transforms.json")
OPEN3D_VERSION = {"version_major": 1, "version_minor": 0}


class WrittenFrame(NamedTuple):
    """A finished frame. Its paths start from the folder; `metres` is per unit of its `depth`.
    `millimetres` is its depth as a PNG in that unit, if it has a unit."""

    depth: str
    millimetres: str | None
    photo: str
    confidence: str
    camera: Camera | None
    pose: np.ndarray | None
    metres: float | None


Placed = tuple[WrittenFrame, Camera, np.ndarray]


def manifests_of(frames: Sequence[WrittenFrame]) -> dict[str, bytes]:
    """The files that these frames allow, by name. Their cameras have no distortion."""
    cameras = sorted((frame.camera for frame in frames if frame.camera), key=lambda c: c.fx)
    posed = [(f, f.camera, f.pose) for f in frames if f.camera and f.pose is not None]
    documents = (
        cameras and _open3d_intrinsic(cameras[len(cameras) // 2]),
        # Open3D pairs poses with images by their order, so a gap would shift all that follow.
        posed and len(posed) == len(frames) and _open3d_trajectory(posed),
        posed and _nerfstudio(posed),
    )
    named = zip(MANIFESTS, documents, strict=True)
    return {name: json.dumps(document, indent=2).encode() for name, document in named if document}


def _open3d_intrinsic(camera: Camera) -> dict[str, Any]:
    columns = [camera.fx, 0, 0, 0, camera.fy, 0, camera.cx, camera.cy, 1]
    return {"width": camera.width, "height": camera.height, "intrinsic_matrix": columns}


def _open3d_trajectory(posed: Sequence[Placed]) -> dict[str, Any]:
    parameters = [
        {
            "class_name": "PinholeCameraParameters",
            "extrinsic": np.linalg.inv(pose).ravel("F").tolist(),
            "intrinsic": _open3d_intrinsic(camera),
            **OPEN3D_VERSION,
        }
        for _, camera, pose in sorted(posed, key=lambda entry: entry[0].depth)
    ]
    return {"class_name": "PinholeCameraTrajectory", "parameters": parameters, **OPEN3D_VERSION}


def _nerfstudio(posed: Sequence[Placed]) -> dict[str, Any]:
    entries = [
        {
            "file_path": frame.photo,
            **({"depth_file_path": frame.millimetres} if frame.millimetres else {}),
            "transform_matrix": (pose @ FLIP_AXES).tolist(),
            **{"w": camera.width, "h": camera.height},
            **{"fl_x": camera.fx, "fl_y": camera.fy},
            # nerfstudio puts a pixel's centre at a half.
            **{"cx": camera.cx + 0.5, "cy": camera.cy + 0.5},
        }
        for frame, camera, pose in posed
    ]
    return {"camera_model": "OPENCV", "frames": entries}
