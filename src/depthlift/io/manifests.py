"""Intrinsics, poses and a seed cloud, in the files that Open3D, nerfstudio and COLMAP read."""

import json
from collections.abc import Sequence
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from depthlift.core.camera import Camera
from depthlift.io import colmap
from depthlift.io.clouds import stream_ply
from depthlift.io.poses import FLIP_AXES
from depthlift.io.written import WrittenFrame, seed_cloud

DOCUMENTS, SEED = ("intrinsic.json", "trajectory.json", "transforms.json"), "seed.ply"
MANIFESTS = (*DOCUMENTS, SEED, *colmap.FILES)
OPEN3D_VERSION = {"version_major": 1, "version_minor": 0}

Placed = tuple[WrittenFrame, Camera, np.ndarray]


def manifests_of(frames: Sequence[WrittenFrame]) -> dict[str, bytes]:
    """The files that these frames allow, by name. Their cameras have no distortion."""
    cameras = sorted((frame.camera for frame in frames if frame.camera), key=lambda c: c.fx)
    posed = [(f, f.camera, f.pose) for f in frames if f.camera and f.pose is not None]
    seed = seed_cloud(frames)
    documents = (
        cameras and _open3d_intrinsic(cameras[len(cameras) // 2]),
        # Open3D pairs poses with images by their order, so a gap would shift all that follow.
        posed and len(posed) == len(frames) and _open3d_trajectory(posed),
        posed and _nerfstudio(posed) | ({"ply_file_path": SEED} if len(seed) else {}),
    )
    named = zip(DOCUMENTS, documents, strict=True)
    files = {name: json.dumps(document, indent=2).encode() for name, document in named if document}
    if len(seed):
        stream_ply(cloud := BytesIO(), [seed])
        files[SEED] = cloud.getvalue()
    views = [(PurePosixPath(frame.photo).name, camera, pose) for frame, camera, pose in posed]
    # COLMAP's text cannot hold a name with a space.
    if views and all(len(name.split()) == 1 for name, _, _ in views):
        files |= zip(colmap.FILES, colmap.text_model(views, seed), strict=True)
    return files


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
            **({"normal_file_path": frame.normals} if frame.normals else {}),
            "transform_matrix": (pose @ FLIP_AXES).tolist(),
            **{"w": camera.width, "h": camera.height},
            **{"fl_x": camera.fx, "fl_y": camera.fy},
            # nerfstudio puts a pixel's centre at a half.
            **{"cx": camera.cx + 0.5, "cy": camera.cy + 0.5},
        }
        for frame, camera, pose in posed
    ]
    return {"camera_model": "OPENCV", "frames": entries}
