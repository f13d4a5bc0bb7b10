"""One file from a finished job: a point cloud, or a recording."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from depthlift.core.errors import InputError, OutputError, needs_extra
from depthlift.core.options import OutputFrame
from depthlift.io.captures.capture import Capture
from depthlift.io.clouds import merge, points_of, write_ply
from depthlift.io.contents import Header
from depthlift.io.manifests import WrittenFrame
from depthlift.io.maps import read_map
from depthlift.io.photos import read_photo
from depthlift.io.recordings.moments import SECOND
from depthlift.jobs.folder import JobFolder
from depthlift.jobs.job import SURVEYED_FRAMES
from depthlift.jobs.records import Record

MIN_VOXEL = 0.0005


def check_mergeable(capture: Capture, source: Path) -> None:
    """Refuses before the work, not after it."""
    sampled = capture.sample(SURVEYED_FRAMES)
    if len(capture.photo_names) > 1 and all(frame.pose is None for frame in sampled):
        raise InputError(f"{source} has no poses to merge its frames by: name a folder instead")


def check_recordable(capture: Capture) -> None:
    with needs_extra("ros", "writing MCAP"):
        import depthlift.io.recordings.mcap_writer  # noqa: F401
    frame = next(capture.sample(SURVEYED_FRAMES))
    frame.unit.known_metres(frame.depth, frame.valid, "an MCAP file")


def write_cloud(path: Path, folder: Path, frames: Sequence[WrittenFrame], voxel: float) -> int:
    """Merges the frames that have a pose, or takes a lone one. Returns the number of points."""
    if len(frames) == 1 and frames[0].pose is None:
        frames = [frames[0]._replace(pose=np.eye(4))]
    if not any(frame.pose is not None and frame.metres and frame.camera for frame in frames):
        raise OutputError("a merged cloud needs intrinsics, poses and a unit: no frame has all")
    points = merge(_posed_clouds(folder, frames), voxel)
    write_ply(path, points)
    return len(points)


def write_recording(
    path: Path, folder: JobFolder, records: dict[str, Record], capture: Capture, view: OutputFrame
) -> None:
    """A capture with no clock is stamped at a frame a second."""
    from depthlift.io.recordings.mcap_writer import OWN_AXES, write_mcap

    def header(number: int, name: str) -> Header:
        if recorded := capture.headers(name):
            return recorded.photo if view == "photo" else recorded.depth
        time = records[name].time
        return Header(round((number + 1 if time is None else time) * SECOND), OWN_AXES)

    if not all(record.metres for record in records.values()):
        raise InputError("an MCAP file needs the unit of every frame's depth: state `depth_unit`")
    headers = (header(number, name) for number, name in enumerate(records))
    write_mcap(path, folder.root, zip(folder.written_frames(records), headers, strict=True))


def _posed_clouds(
    folder: Path, frames: Sequence[WrittenFrame]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for frame in frames:
        if frame.pose is not None and frame.metres and frame.camera:
            metres = read_map(folder / frame.depth) * np.float32(frame.metres)
            photo = read_photo(folder / frame.photo)
            yield points_of(metres, photo, frame.camera, along_ray=False), frame.pose
