"""Running a capture's job at the terminal."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from depthlift.cli.output import progress_bar
from depthlift.core.errors import InputError, in_command_terms

if TYPE_CHECKING:
    from depthlift.jobs.report import CaptureReport


def run_job(job: Callable[..., CaptureReport], cluster: str | None) -> None:
    # Dask would tell of a failure at length, before our one line does.
    logging.disable(logging.ERROR if cluster else logging.NOTSET)
    with progress_bar() as progress:
        # Refining a long scan's poses takes minutes, before the first frame is begun.
        preparing = progress.add_task("preparing", total=None)

        def track[Item](frames: Iterator[Item], total: int) -> Iterable[Item]:
            progress.remove_task(preparing)
            return progress.track(frames, total, description="")

        report = job(cluster=cluster, track=track)
    print(report)
    for name, error in report.errors.items():
        print(f"{name}: {in_command_terms(error)}", file=sys.stderr)
    if report.errors:
        raise InputError(f"{len(report.errors)} of {report.total} frames failed")
