"""Upsampling a whole capture. Frames stand alone, so any can be skipped, redone or sent away."""

import hashlib
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec import structs

from depthlift.align.alignment import Alignment
from depthlift.core.errors import InputError, OutputError
from depthlift.core.frame import Frame
from depthlift.io.captures.capture import Capture
from depthlift.jobs.folder import JobFolder
from depthlift.jobs.records import Origin, Record, checksum
from depthlift.jobs.workers import Lifting, Workers, cached_model
from depthlift.pipeline.one_frame import self_aligns
from depthlift.pipeline.result import Result
from depthlift.pipeline.survey import survey
from depthlift.scan.glimpse import Neighbours, glimpse_of

if TYPE_CHECKING:
    from depthlift.scan.scan import Scan

FRAMES_PER_WRITER = 2


@dataclass(frozen=True)
class Progress:
    """One frame on its way from reading to writing. It ends with a record or with an error."""

    name: str
    origin: Origin | None = None
    frame: Frame | None = None
    neighbours: Neighbours | None = None
    result: Result | None = None
    record: Record | None = None
    error: str | None = None
    skipped: bool = False


class Job:
    def __init__(self, capture: Capture, folder: JobFolder, lifting: Lifting) -> None:
        self._capture, self._folder, self._compute = capture, folder, partial(_compute, lifting)
        model, device, options, at_once = lifting
        local = cached_model(model, "cpu", at_once)
        self._settings = repr((version("depthlift"), local.checksum(), device, options))
        self.alignment: Alignment | None = None
        if self_aligns(local.card, options):
            found = survey(capture.sample(), refuses=options.frame == "photo")
            self.alignment = found and found.alignment
        self.scan: Scan | None = None
        self._keeps_poses = False
        self._orders = {name: order for order, name in enumerate(capture.names)}
        self._takes_neighbours = local.takes_neighbours

    def relate_frames(self, scratch: Path, keep_poses: bool) -> None:
        """From here on, frames that have poses help each other."""
        if self._takes_neighbours and self._capture.has_poses:
            # Imported here, so that other jobs do not wait for SciPy.
            from depthlift.jobs.scanning import open_scan

            self.scan = open_scan(self._capture.names, self.frame, scratch, self._folder.poses_path)
            self._keeps_poses = keep_poses

    def frame(self, name: str) -> Frame:
        """With the capture's alignment."""
        frame = self._capture.frame(name)
        if not self.alignment:
            return frame
        correction = self.alignment.calibration.correction
        return replace(frame, calibration=structs.replace(frame.calibration, correction=correction))

    def run(self, workers: Workers) -> Generator[Progress]:
        """Yields each frame as it ends, in order."""
        writers = max(1, workers.in_flight // FRAMES_PER_WRITER)
        with ThreadPoolExecutor(1) as reading, ThreadPoolExecutor(writers) as writing:
            items: Iterator[Progress] = map(Progress, self._capture.photo_names)
            stages = (
                (self._read, reading, 1),
                (partial(workers.run, self._compute), workers.threads, workers.in_flight - 1),
                (self._write, writing, writers),
            )
            # Each stage works only so far ahead of the frame awaited, so memory stays flat.
            for stage, executor, ahead in stages:
                items = executor.map(partial(_guarded, stage), items, buffersize=ahead)
            yield from items

    def _read(self, item: Progress) -> Progress:
        frame, neighbours = self.frame(item.name), None
        fingerprint = self._fingerprint(frame)
        if record := self._folder.finished(item.name, fingerprint):
            return Progress(item.name, record=record, skipped=True)
        if self.scan and (glimpse := glimpse_of(frame)):
            neighbours = self.scan.neighbours(self._orders[item.name], glimpse)
            if not self._keeps_poses:
                correction = neighbours.pose @ np.linalg.inv(glimpse.pose)
                frame = replace(frame, pose=correction @ frame.pose)
        origin = Origin(fingerprint, checksum(frame.guide), frame.time)
        return Progress(item.name, origin, frame, neighbours)

    def _write(self, item: Progress) -> Progress:
        assert item.origin and item.result
        record = self._folder.write(item.name, item.origin, item.result)
        return Progress(item.name, result=item.result, record=record)

    def _fingerprint(self, frame: Frame) -> str:
        arrays = frame.photo, frame.depth, frame.valid, frame.pose
        sums = [checksum(array) for array in arrays if array is not None]
        scan = self.scan and (self.scan.checksum, self._keeps_poses)
        facts = self._settings, scan, frame.unit, frame.calibration, frame.time, sums
        return hashlib.sha256(repr(facts).encode()).hexdigest()


def _compute(lifting: Lifting, item: Progress) -> Progress:
    assert item.frame
    return Progress(item.name, item.origin, result=lifting(item.frame, item.neighbours))


def _guarded(stage: Callable[[Progress], Progress], item: Progress) -> Progress:
    """Runs a stage on a frame that still needs it. What is wrong with one frame stays with it."""
    if item.record or item.error:
        return item
    try:
        return stage(item)
    except (InputError, OutputError) as error:
        return Progress(item.name, error=str(error))
