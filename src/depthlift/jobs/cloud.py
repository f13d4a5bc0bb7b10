"""One point cloud from a finished job."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from depthlift.core.errors import InputError, OutputError
from depthlift.io.clouds import merge, points_of, write_ply
from depthlift.io.manifests import View
from depthlift.io.maps import read_map
from depthlift.io.photos import read_photo
from depthlift.jobs.job import SURVEYED_FRAMES
from depthlift.jobs.reading import Reader


def check_mergeable(reader: Reader, source: Path) -> None:
    """Refuses before the work, not after it."""
    frames = reader.sample(SURVEYED_FRAMES)
    if len(reader.capture.shots) > 1 and all(frame.pose is None for frame in frames):
        raise InputError(f"{source} has no poses to merge its frames by: name a folder instead")


def write_cloud(
    path: Path, folder: Path, views: Sequence[View], voxel: float, along_ray: bool
) -> int:
    """Merges the frames that have a pose, or takes a lone one. Returns the number of points."""
    if len(views) == 1 and views[0].pose is None:
        views = [views[0]._replace(pose=np.eye(4))]
    if not any(view.pose is not None and view.metres for view in views):
        raise OutputError("a merged cloud needs intrinsics, poses and a unit: no frame has all")
    points = merge(_posed_clouds(folder, views, along_ray), voxel)
    write_ply(path, points)
    return len(points)


def _posed_clouds(
    folder: Path, views: Sequence[View], along_ray: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for view in views:
        if view.pose is not None and view.metres:
            metres = read_map(folder / view.depth) * np.float32(view.metres)
            yield (
                points_of(metres, read_photo(folder / view.photo), view.camera, along_ray),
                view.pose,
            )
