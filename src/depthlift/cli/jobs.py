"""Running a capture's job at the terminal."""

import logging
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from depthlift.cli.output import progress_bar
from depthlift.core.errors import InputError, in_command_terms

if TYPE_CHECKING:
    from depthlift.jobs.report import CaptureReport


def run_job(job: Callable[..., "CaptureReport"], cluster: str | None) -> None:
    # Dask would tell of a failure at length, before our one line does.
    logging.disable(logging.ERROR if cluster else logging.NOTSET)
    with progress_bar() as progress:
        report = job(cluster=cluster, track=partial(progress.track, description=""))
    print(report)
    for name, error in report.errors.items():
        print(f"{name}: {in_command_terms(error)}", file=sys.stderr)
    if report.errors:
        raise InputError(f"{len(report.errors)} of {report.total} frames failed")
