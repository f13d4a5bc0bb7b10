"""One point cloud from a finished job."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from depthlift.core.errors import InputError, OutputError
from depthlift.io.captures.capture import Capture
from depthlift.io.clouds import merge, points_of, write_ply
from depthlift.io.manifests import WrittenFrame
from depthlift.io.maps import read_map
from depthlift.io.photos import read_photo
from depthlift.jobs.job import SURVEYED_FRAMES

MIN_VOXEL = 0.0005


def check_mergeable(capture: Capture, source: Path) -> None:
    """Refuses before the work, not after it."""
    sampled = capture.sample(SURVEYED_FRAMES)
    if len(capture.photo_names) > 1 and all(frame.pose is None for frame in sampled):
        raise InputError(f"{source} has no poses to merge its frames by: name a folder instead")


def write_cloud(
    path: Path, folder: Path, frames: Sequence[WrittenFrame], voxel: float, along_ray: bool
) -> int:
    """Merges the frames that have a pose, or takes a lone one. Returns the number of points."""
    if len(frames) == 1 and frames[0].pose is None:
        frames = [frames[0]._replace(pose=np.eye(4))]
    if not any(frame.pose is not None and frame.metres for frame in frames):
        raise OutputError("a merged cloud needs intrinsics, poses and a unit: no frame has all")
    points = merge(_posed_clouds(folder, frames, along_ray), voxel)
    write_ply(path, points)
    return len(points)


def _posed_clouds(
    folder: Path, frames: Sequence[WrittenFrame], along_ray: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for frame in frames:
        if frame.pose is not None and frame.metres:
            metres = read_map(folder / frame.depth) * np.float32(frame.metres)
            yield (
                points_of(metres, read_photo(folder / frame.photo), frame.camera, along_ray),
                frame.pose,
            )
