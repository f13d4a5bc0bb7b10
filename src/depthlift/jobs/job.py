"""Upsampling a whole capture. Frames stand alone, so any can be skipped, redone or sent away."""

import hashlib
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from msgspec import structs

from depthlift.align.alignment import Alignment
from depthlift.core.errors import InputError, OutputError
from depthlift.core.frame import Frame
from depthlift.core.options import Options
from depthlift.core.prefetch import ahead
from depthlift.io.captures.capture import Capture
from depthlift.jobs.folder import JobFolder
from depthlift.jobs.records import Origin, Record, checksum
from depthlift.jobs.workers import Workers, cached_model, compute
from depthlift.pipeline.one_frame import self_aligns
from depthlift.pipeline.result import Result
from depthlift.pipeline.survey import survey

SURVEYED_FRAMES = 12


@dataclass(frozen=True)
class Progress:
    """One frame on its way from reading to writing. It ends with a record or with an error."""

    name: str
    origin: Origin | None = None
    frame: Frame | None = None
    result: Result | None = None
    record: Record | None = None
    error: str | None = None
    skipped: bool = False


class Job:
    def __init__(
        self, capture: Capture, folder: JobFolder, model: str | Path, device: str, options: Options
    ) -> None:
        self._capture, self._folder = capture, folder
        self._compute = partial(_compute, model, device, options)
        local = cached_model(model, "cpu")
        self._settings = repr((version("depthlift"), local.checksum(), device, options))
        self.alignment: Alignment | None = None
        if self_aligns(local.card, options):
            found = survey(capture.sample(SURVEYED_FRAMES), refuses=options.frame == "photo")
            self.alignment = found and found.alignment

    def run(self, workers: Workers) -> Generator[Progress, None, None]:
        """Yields each frame as it ends, in order."""
        with ThreadPoolExecutor(1) as reading, ThreadPoolExecutor(1) as writing:
            items: Iterator[Progress] = map(Progress, self._capture.photo_names)
            stages = (
                (self._read, reading, 2),
                (partial(workers.run, self._compute), workers.threads, workers.in_flight),
                (self._write, writing, 2),
            )
            for stage, executor, count in stages:
                items = ahead(partial(_guarded, stage), items, executor, count)
            yield from items

    def _read(self, item: Progress) -> Progress:
        frame = self._capture.frame(item.name)
        if self.alignment:
            correction = self.alignment.calibration.correction
            calibration = structs.replace(frame.calibration, correction=correction)
            frame = replace(frame, calibration=calibration)
        fingerprint = self._fingerprint(frame)
        if record := self._folder.finished(item.name, fingerprint):
            return Progress(item.name, record=record, skipped=True)
        return Progress(item.name, Origin(fingerprint, checksum(frame.guide), frame.time), frame)

    def _write(self, item: Progress) -> Progress:
        assert item.origin and item.result
        record = self._folder.write(item.name, item.origin, item.result)
        return Progress(item.name, record=record)

    def _fingerprint(self, frame: Frame) -> str:
        arrays = frame.photo, frame.depth, frame.valid, frame.pose
        sums = [checksum(array) for array in arrays if array is not None]
        facts = self._settings, frame.unit, frame.calibration, frame.time, sums
        return hashlib.sha256(repr(facts).encode()).hexdigest()


def _compute(model: str | Path, device: str, options: Options, item: Progress) -> Progress:
    assert item.frame
    return replace(item, frame=None, result=compute(model, device, options, item.frame))


def _guarded(stage: Callable[[Progress], Progress], item: Progress) -> Progress:
    """Runs a stage on a frame that still needs it. What is wrong with one frame stays with it."""
    if item.record or item.error:
        return item
    try:
        return stage(item)
    except (InputError, OutputError) as error:
        return Progress(item.name, error=str(error))
