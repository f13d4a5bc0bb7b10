"""`depthlift upsample CAPTURE`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from depthlift.cli.output import depth_span, progress_bar
from depthlift.core.errors import InputError, OutputError
from depthlift.core.options import Options
from depthlift.core.units import unit_name
from depthlift.io.captures.layouts import open_capture
from depthlift.io.manifests import write_manifests
from depthlift.io.writers import MAP_SUFFIXES
from depthlift.jobs.cloud import check_mergeable, write_cloud
from depthlift.jobs.folder import JobFolder, Record
from depthlift.jobs.job import Job
from depthlift.jobs.reading import Reader


def upsample_capture(
    source: Path,
    depths: Path | None,
    calibration: Path | None,
    output: Path,
    model: str,
    device: str,
    options: Options,
    format: str,
    voxel: float,
    cluster: str | None,
) -> None:
    if output.suffix.lower() in (*MAP_SUFFIXES, ".html"):
        raise OutputError(f"{output} is one frame's file: give PHOTO DEPTH, or name a folder")
    merged = output.suffix.lower() == ".ply"
    with open_capture(source, depths) as capture, ExitStack() as cleanup:
        root = Path(cleanup.enter_context(TemporaryDirectory())) if merged else output
        folder = JobFolder(root, f".{format}", filter(None, (source, depths)))
        reader, total = Reader(capture, options, calibration), len(capture.shots)
        if merged:
            check_mergeable(reader, source)
        job = Job(reader, folder, model, device, options)
        print(f"{capture.app}, {total} frame{'s' * (total > 1)}")
        if job.alignment:
            print(f"alignment: {job.alignment}")
        records, skipped = _run(job, total, cluster)
        views = folder.views(records)
        if records and merged:
            count = write_cloud(output, root, views, voxel, options.kind == "range")
            print(f"{output}: {count:,} points, in metres")
        elif records:
            write_manifests(root, views)
            print(f"{output}: {_summary(list(records.values()), skipped)}")
    if len(records) < total:
        raise InputError(f"{total - len(records)} of {total} frames failed")


def _run(job: Job, total: int, cluster: str | None) -> tuple[dict[str, Record], int]:
    records, skipped = {}, 0
    with progress_bar() as progress:
        for frame in progress.track(job.run(cluster), total, description=""):
            if frame.record:
                records[frame.name] = frame.record
                skipped += frame.skipped
            else:
                print(f"{frame.name}:", *str(frame.error).split(), file=sys.stderr)
    return records, skipped


def _summary(records: list[Record], skipped: int) -> str:
    low, high = min(r.span[0] for r in records), max(r.span[1] for r in records)
    metres, unguided = records[0].metres, sum(not record.guided for record in records)
    facts = (
        f"{len(records) - skipped} written",
        skipped and f"{skipped} already done",
        depth_span(low, high, metres),
        metres and f"written in {unit_name(metres)}",
        metres and records[0].assumed and "assuming that 16-bit input is in mm and floats in m",
        unguided and f"{unguided} without their photo, whose edges did not match",
    )
    return ", ".join(str(fact) for fact in facts if fact)
