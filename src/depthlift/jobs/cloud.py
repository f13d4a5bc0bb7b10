"""One point cloud from a finished job."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from depthlift.core.errors import OutputError
from depthlift.io.clouds import merge, points_of, write_ply
from depthlift.io.manifests import View
from depthlift.io.maps import read_map
from depthlift.io.photos import read_photo


def write_cloud(
    path: Path, folder: Path, views: Sequence[View], voxel: float, along_ray: bool
) -> int:
    """Merges the frames that have a pose, or takes a lone one. Returns the number of points."""
    if len(views) == 1 and views[0].pose is None:
        views = [views[0]._replace(pose=np.eye(4))]
    usable = [
        (view, view.pose, view.metres) for view in views if view.pose is not None and view.metres
    ]
    if not usable:
        raise OutputError(
            "a merged point cloud needs intrinsics, poses and a unit: no frame has all"
        )
    clouds = (
        (
            points_of(
                read_map(folder / view.depth) * np.float32(metres),
                read_photo(folder / view.photo),
                view.camera,
                along_ray,
            ),
            pose,
        )
        for view, pose, metres in usable
    )
    points = merge(clouds, voxel)
    write_ply(path, points)
    return len(points)
