"""Where frames are computed: on threads here, or on a cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2

from depthlift.align.tracker import Tracker
from depthlift.core.frame import Frame
from depthlift.core.options import Options
from depthlift.jobs.cluster import Cluster
from depthlift.pipeline.one_frame import lift_frame
from depthlift.pipeline.pinhole import as_pinhole
from depthlift.pipeline.result import Result
from depthlift.runtime.model import Model
from depthlift.scan.glimpse import Neighbours

# Much of a frame's work runs on one core, so several frames at once keep more cores busy. Each
# takes its own memory.
CORES_PER_FRAME, FEWEST_FRAMES, MOST_FRAMES = 2, 2, 16

cached_model = lru_cache(maxsize=1)(Model)


class Workers(NamedTuple):
    """`run(work, item)` is to be called on `threads`, for up to `in_flight` items at once."""

    run: Callable[[Callable[[Any], Any], Any], Any]
    threads: Executor
    in_flight: int


def compute(
    model: str | Path, device: str, options: Options, frame: Frame, neighbours: Neighbours | None
) -> Result:
    """The frame keeps the capture's alignment unless it clearly disagrees."""
    return as_pinhole(
        lift_frame(cached_model(model, device), frame, options, Tracker(), neighbours=neighbours)
    )


@contextmanager
def open_workers(address: str | None) -> Iterator[Workers]:
    if address is None:
        count = min(max(cv2.getNumThreads() // CORES_PER_FRAME, FEWEST_FRAMES), MOST_FRAMES)
        with ThreadPoolExecutor(count) as threads:
            yield Workers(lambda work, item: work(item), threads, count + 1)
        return
    cluster = Cluster(address)
    in_flight = 2 * max(1, cluster.threads)
    # The cluster is closed first, which frees the threads that wait for it.
    with ThreadPoolExecutor(in_flight) as threads, closing(cluster):
        yield Workers(cluster.run, threads, in_flight)
