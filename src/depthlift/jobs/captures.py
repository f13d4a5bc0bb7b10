"""All that `depthlift upsample` does for a capture."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from depthlift.core.errors import InputError, OutputError
from depthlift.core.options import DepthFormat, Keywords, Options, check_choice
from depthlift.io.calibrations.files import CalibrationSource
from depthlift.io.captures.capture import Capture
from depthlift.io.manifests import write_manifests
from depthlift.io.writers import MAP_SUFFIXES
from depthlift.jobs.cloud import MIN_VOXEL, check_mergeable, write_cloud
from depthlift.jobs.folder import JobFolder
from depthlift.jobs.job import Job, Progress
from depthlift.jobs.report import CaptureReport

Track = Callable[[Iterator[Progress], int], Iterable[Progress]]


def upsample_capture(
    source: str | PathLike[str],
    output: str | PathLike[str],
    *,
    depths: str | PathLike[str] | None = None,
    model: str | PathLike[str] = "lift",
    device: str = "cpu",
    calibration: CalibrationSource | None = None,
    format: DepthFormat = "png",
    voxel: float = 0.005,
    cluster: str | None = None,
    track: Track = lambda frames, total: frames,
    **options: Unpack[Keywords],
) -> CaptureReport:
    """Upsamples every frame that has a photo. A rerun does only what has changed.

    A frame that fails does not stop the others: see the report's `errors`.

    Args:
        source: as for `open_capture`, and so are `depths` and `calibration`.
        output: a folder, or a .ply for one merged cloud.
        model: a name or a weights file.
        device: cpu or cuda.
        format: of the depth files in a folder.
        voxel: the spacing of a merged cloud, in metres.
        cluster: the address of a Dask scheduler to compute on.
        track: wraps the frames, given their number too, as a progress bar does.
        **options: those of one frame; see `Options`.
    """
    source, output, chosen = Path(source), Path(output), Options(**options)
    depths = None if depths is None else Path(depths)
    _check_request(output, format, voxel)
    merged = output.suffix.lower() == ".ply"
    with Capture(source, depths, calibration, chosen) as capture, ExitStack() as cleanup:
        root = Path(cleanup.enter_context(TemporaryDirectory())) if merged else output
        folder = JobFolder(root, f".{format}", filter(None, (source, depths)))
        if merged:
            check_mergeable(capture, source)
        job = Job(capture, folder, model if isinstance(model, str) else Path(model), device, chosen)
        report = CaptureReport(capture.app, output, job.alignment)
        for frame in track(job.run(cluster), len(capture.photo_names)):
            report.add(frame)
        frames = folder.written_frames(report.records)
        if report.records and merged:
            report.points = write_cloud(output, root, frames, voxel, chosen.kind == "range")
        elif report.records:
            write_manifests(root, frames)
    return report


def _check_request(output: Path, format: str, voxel: float) -> None:
    check_choice("format", format, DepthFormat)
    if not voxel >= MIN_VOXEL:
        raise InputError(f"`voxel` must be at least {MIN_VOXEL} m")
    if output.suffix.lower() in (*MAP_SUFFIXES, ".html"):
        raise OutputError(f"{output} is one frame's file: give a photo and its depth, or a folder")
