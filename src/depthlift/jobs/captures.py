"""All that `depthlift upsample` does for a capture."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from depthlift.core.errors import InputError, OutputError
from depthlift.core.options import DepthFormat, Keywords, Options, check_choice
from depthlift.io.calibrations.files import CalibrationSource
from depthlift.io.captures.capture import Capture
from depthlift.io.pairing import files_under
from depthlift.io.writers import MAP_SUFFIXES, check_output
from depthlift.jobs.folder import JobFolder
from depthlift.jobs.job import Job, Progress
from depthlift.jobs.products import MIN_VOXEL, SINGLE_FILES, Product
from depthlift.jobs.report import CaptureReport
from depthlift.jobs.workers import Lifting, frames_at_once, open_workers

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
    normals: bool = False,
    keep_poses: bool = False,
    single_frames: bool = False,
    cluster: str | None = None,
    track: Track = lambda frames, total: frames,
    **options: Unpack[Keywords],
) -> CaptureReport:
    """Upsamples every frame that has a photo. A rerun does only what has changed.

    A frame that fails does not stop the others: see the report's `errors`.

    Args:
        source: as for `open_capture`, and so are `depths` and `calibration`.
        output: a folder; a .ply for one merged cloud; an .mcap for a recording; or an .html page.
        model: a name or a weights file.
        device: cpu or cuda.
        format: of the depth files in a folder. In a recording, all but png give floats.
        voxel: the spacing of a merged cloud, in metres.
        normals: write normal maps in a folder too.
        keep_poses: write the capture's own poses, and not the refined ones.
        single_frames: take each frame by itself, and keep its pose.
        cluster: the address of a Dask scheduler to compute on.
        track: wraps the frames, given their number too, as a progress bar does.
        **options: those of one frame; see `Options`.
    """
    source, output, chosen = Path(source), Path(output), Options(**options)
    depths = None if depths is None else Path(depths)
    _check_request(output, format, voxel)
    suffix = output.suffix.lower()
    with Capture(source, depths, calibration, chosen) as capture, ExitStack() as cleanup:
        root, inputs = output, [path for path in (source, depths) if path]
        if suffix in SINGLE_FILES:
            check_output(output, [file for path in inputs for file in files_under(path)], [suffix])
            root = Path(cleanup.enter_context(TemporaryDirectory(prefix="depthlift-")))
        product = SINGLE_FILES.get(suffix, Product)(capture, source, chosen.frame, voxel)
        product.check()
        if normals:
            _check_normals(capture)
        folder = JobFolder(root, format, inputs, normals)
        model = model if isinstance(model, str) else Path(model)
        at_once = frames_at_once(len(capture.photo_names))
        job = Job(capture, folder, Lifting(model, device, chosen, at_once))
        report = CaptureReport(capture.app, output, job.alignment, list(capture.notes))
        workers = cleanup.enter_context(open_workers(cluster, at_once))
        cleanup.enter_context(folder.claimed_for(capture))
        if not single_frames:
            scratch = cleanup.enter_context(TemporaryDirectory(prefix="depthlift-"))
            job.relate_frames(Path(scratch), keep_poses)
        if job.scan:
            report.several_views = chosen.frame == "photo"
            report.pose_change = None if keep_poses else job.scan.greatest_move
        frames = cleanup.enter_context(closing(job.run(workers)))
        for frame in track(frames, len(capture.photo_names)):
            report.add(frame)
            if frame.result:
                product.offer(frame.name, frame.result)
        if report.records:
            product.conclude(folder, report)
    return report


def _check_normals(capture: Capture) -> None:
    frame = next(capture.sample())
    if frame.unit.kind == "disparity" or not (frame.calibration.photo or frame.calibration.depth):
        raise InputError("`normals` need depth, and the camera's intrinsics: give `calibration`")


def _check_request(output: Path, format: str, voxel: float) -> None:
    check_choice("format", format, DepthFormat)
    if not voxel >= MIN_VOXEL:
        raise InputError(f"`voxel` must be at least {MIN_VOXEL} m")
    if output.suffix.lower() in MAP_SUFFIXES:
        raise OutputError(f"{output} is one frame's file: give a photo and its depth, or a folder")
