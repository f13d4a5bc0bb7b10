"""Intrinsics and poses, in the files that Open3D and nerfstudio read."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from depthlift.core.camera import Camera
from depthlift.io.atomic import atomic_write
from depthlift.io.poses import FLIP_AXES

OPEN3D_VERSION = {"version_major": 1, "version_minor": 0}


class WrittenFrame(NamedTuple):
    """A finished frame. Its paths start from the folder; `metres` is per unit of its depth."""

    depth: str
    photo: str
    camera: Camera
    pose: np.ndarray | None
    metres: float | None


def write_manifests(folder: Path, frames: Sequence[WrittenFrame]) -> None:
    """Writes what the frames allow, and removes what an earlier run left of the rest."""
    posed = [(frame, frame.pose) for frame in frames if frame.pose is not None]
    by_focus = sorted((frame.camera for frame in frames), key=lambda camera: camera.fx)
    documents = {
        "intrinsic.json": frames and _open3d_intrinsic(by_focus[len(frames) // 2]),
        # Open3D pairs poses with images by their order, so a gap would shift all that follow.
        "trajectory.json": posed and len(posed) == len(frames) and _open3d_trajectory(posed),
        "transforms.json": posed and _nerfstudio(posed),
    }
    for name, document in documents.items():
        if not document:
            (folder / name).unlink(missing_ok=True)
            continue
        with atomic_write(folder / name) as partial:
            partial.write_text(json.dumps(document, indent=2))


def _open3d_intrinsic(camera: Camera) -> dict[str, Any]:
    columns = [camera.fx, 0, 0, 0, camera.fy, 0, camera.cx, camera.cy, 1]
    return {"width": camera.width, "height": camera.height, "intrinsic_matrix": columns}


def _open3d_trajectory(posed: Sequence[tuple[WrittenFrame, np.ndarray]]) -> dict[str, Any]:
    parameters = [
        {
            "class_name": "PinholeCameraParameters",
            "extrinsic": np.linalg.inv(pose).ravel("F").tolist(),
            "intrinsic": _open3d_intrinsic(frame.camera),
            **OPEN3D_VERSION,
        }
        for frame, pose in sorted(posed, key=lambda entry: entry[0].depth)
    ]
    return {"class_name": "PinholeCameraTrajectory", "parameters": parameters, **OPEN3D_VERSION}


def _nerfstudio(posed: Sequence[tuple[WrittenFrame, np.ndarray]]) -> dict[str, Any]:
    entries = [
        {
            "file_path": frame.photo,
            "depth_file_path": frame.depth,
            "transform_matrix": (pose @ FLIP_AXES).tolist(),
            **{"w": frame.camera.width, "h": frame.camera.height},
            **{"fl_x": frame.camera.fx, "fl_y": frame.camera.fy},
            # nerfstudio puts a pixel's centre at a half.
            **{"cx": frame.camera.cx + 0.5, "cy": frame.camera.cy + 0.5},
            **dict(zip(("k1", "k2", "p1", "p2", "k3"), frame.camera.distortion, strict=False)),
        }
        for frame, pose in posed
    ]
    return {"camera_model": "OPENCV", "frames": entries}
