"""What a job ends in: its folder, or one file that is made from a temporary folder."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from depthlift.core.errors import InputError, OutputError, needs_extra
from depthlift.core.options import OutputFrame
from depthlift.io.captures.capture import Capture
from depthlift.io.clouds import merge, write_ply
from depthlift.io.contents import Header
from depthlift.io.recordings.moments import SECOND
from depthlift.io.written import WrittenFrame
from depthlift.jobs.folder import JobFolder
from depthlift.jobs.page import CapturePage
from depthlift.jobs.report import CaptureReport
from depthlift.pipeline.result import Result

MIN_VOXEL = 0.0005


@dataclass
class Product:
    """The folder itself. `view` is the frame that results are in, and `voxel` a cloud's spacing."""

    capture: Capture
    source: Path
    view: OutputFrame
    voxel: float

    def check(self) -> None:
        """Refuses before the work, not after it."""

    def offer(self, name: str, result: Result) -> None:
        """Shows it a frame that has just been written."""

    def conclude(self, folder: JobFolder, report: CaptureReport) -> None:
        report.notes += folder.conclude(report.records)


class Cloud(Product):
    def check(self) -> None:
        check_mergeable(self.capture, self.source)

    def conclude(self, folder: JobFolder, report: CaptureReport) -> None:
        def cloud(frame: WrittenFrame) -> tuple[np.ndarray, np.ndarray]:
            assert frame.camera and frame.pose is not None
            return frame.points(max(frame.camera.size)), frame.pose

        frames = placed_frames(folder.written_frames(report.records))
        with ThreadPoolExecutor(1) as reading:
            clouds = reading.map(cloud, frames, buffersize=1)
            count = write_ply(report.output, merge(clouds, self.voxel))
        report.product = f"{count:,} points, in metres"


class Recording(Product):
    def check(self) -> None:
        with needs_extra("ros", "writing MCAP"):
            import depthlift.io.recordings.mcap_writer  # noqa: F401
        frame = next(self.capture.sample())
        frame.unit.known_metres(frame.depth, frame.valid, "an MCAP file")

    def conclude(self, folder: JobFolder, report: CaptureReport) -> None:
        """A capture with no clock is stamped at a frame a second."""
        from depthlift.io.recordings.mcap_writer import OWN_AXES, write_mcap

        def header(number: int, name: str) -> Header:
            if recorded := self.capture.headers(name):
                return recorded.photo if self.view == "photo" else recorded.depth
            time = report.records[name].time
            return Header(round((number + 1 if time is None else time) * SECOND), OWN_AXES)

        if not all(record.metres for record in report.records.values()):
            raise InputError(
                "an MCAP file needs the unit of every frame's depth: state `depth_unit`"
            )
        headers = (header(number, name) for number, name in enumerate(report.records))
        write_mcap(report.output, zip(folder.written_frames(report.records), headers, strict=True))


class Page(Product):
    @cached_property
    def _page(self) -> CapturePage:
        return CapturePage(self.capture.photo_names)

    def offer(self, name: str, result: Result) -> None:
        self._page.offer(name, result)

    def conclude(self, folder: JobFolder, report: CaptureReport) -> None:
        frames = dict(zip(report.records, folder.written_frames(report.records), strict=True))
        count = self._page.write(report.output, self.source.name, frames)
        report.product = f"a page of {count} frame{'s' * (count > 1)}"


SINGLE_FILES = {".ply": Cloud, ".mcap": Recording, ".html": Page}


def check_mergeable(capture: Capture, source: Path) -> None:
    if len(capture.photo_names) > 1 and not capture.has_poses:
        raise InputError(f"{source} has no poses to merge its frames by: name a folder instead")


def placed_frames(frames: Sequence[WrittenFrame]) -> list[WrittenFrame]:
    """Those that can be merged: the ones with a pose, or a lone one."""
    if len(frames) == 1 and frames[0].pose is None:
        frames = [frames[0]._replace(pose=np.eye(4))]
    if not any(frame.is_placed for frame in frames):
        raise OutputError("merging needs intrinsics, poses and a unit: no frame has all")
    return [frame for frame in frames if frame.is_placed]
