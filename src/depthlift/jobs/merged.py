"""One file from a finished job: a point cloud, or a recording."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from depthlift.core.errors import InputError, OutputError, needs_extra
from depthlift.core.options import OutputFrame
from depthlift.core.prefetch import ahead
from depthlift.io.captures.capture import Capture
from depthlift.io.clouds import merge, write_ply
from depthlift.io.contents import Header
from depthlift.io.recordings.moments import SECOND
from depthlift.io.written import WrittenFrame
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


def placed_frames(frames: Sequence[WrittenFrame]) -> list[WrittenFrame]:
    """Those that can be merged: the ones with a pose, or a lone one."""
    if len(frames) == 1 and frames[0].pose is None:
        frames = [frames[0]._replace(pose=np.eye(4))]
    if not any(frame.is_placed for frame in frames):
        raise OutputError("merging needs intrinsics, poses and a unit: no frame has all")
    return [frame for frame in frames if frame.is_placed]


def write_cloud(path: Path, frames: Sequence[WrittenFrame], voxel: float) -> int:
    """Returns the number of points."""

    def cloud(frame: WrittenFrame) -> tuple[np.ndarray, np.ndarray]:
        assert frame.camera and frame.pose is not None
        return frame.points(max(frame.camera.size)), frame.pose

    with ThreadPoolExecutor(1) as reading:
        return write_ply(path, merge(ahead(cloud, placed_frames(frames), reading, 2), voxel))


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
    write_mcap(path, zip(folder.written_frames(records), headers, strict=True))
