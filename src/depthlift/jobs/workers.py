"""Where a job's frames are computed, and how its stages overlap."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from depthlift.align.tracker import Tracker
from depthlift.core.errors import InputError, needs_extra
from depthlift.core.frame import Frame
from depthlift.core.options import Options
from depthlift.pipeline.one_frame import lift_frame
from depthlift.pipeline.result import Result
from depthlift.runtime.model import Model

CONNECT_SECONDS = 10
# Half of a frame's work runs on one core, so two frames at once keep more cores busy.
LOCAL_WORKERS = 2

cached_model = lru_cache(maxsize=1)(Model)


def compute(model: str | Path, device: str, options: Options, frame: Frame) -> Result:
    """One frame by itself: it keeps the capture's alignment unless it clearly disagrees."""
    return lift_frame(cached_model(model, device), frame, options, Tracker())


@contextmanager
def open_workers(cluster: str | None) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many frames to keep in flight on it."""
    if cluster is None:
        with ThreadPoolExecutor(LOCAL_WORKERS) as executor:
            yield executor, LOCAL_WORKERS + 1
        return
    with needs_extra("cluster", "`cluster`"):
        from distributed import Client
    try:
        client = Client(cluster, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the cluster at {cluster}: {error}") from error
    with client:
        yield client.get_executor(pure=False), 2 * max(1, sum(client.nthreads().values()))
