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

# A core to a frame is a fifth faster than sharing cores. But each frame takes its own memory.
MOST_FRAMES = 8

cached_model = lru_cache(maxsize=1)(Model)


class Lifting(NamedTuple):
    """How a job's frames are upsampled. `at_once` of them share a machine's cores."""

    model: str | Path
    device: str
    options: Options
    at_once: int

    def __call__(self, frame: Frame, neighbours: Neighbours | None) -> Result:
        """The frame keeps the capture's alignment unless it clearly disagrees."""
        model = cached_model(self.model, self.device, self.at_once)
        return as_pinhole(lift_frame(model, frame, self.options, Tracker(), neighbours=neighbours))


class Workers(NamedTuple):
    """`run(work, item)` is to be called on `threads`, for up to `in_flight` items at once."""

    run: Callable[[Callable[[Any], Any], Any], Any]
    threads: Executor
    in_flight: int


def frames_at_once(total: int) -> int:
    return min(cv2.getNumThreads(), MOST_FRAMES, total)


@contextmanager
def open_workers(address: str | None, at_once: int) -> Iterator[Workers]:
    """A cluster at `address`, or else `at_once` threads here."""
    if address is None:
        with ThreadPoolExecutor(at_once) as threads:
            yield Workers(lambda work, item: work(item), threads, at_once + 1)
        return
    cluster = Cluster(address)
    in_flight = 2 * max(1, cluster.threads)
    # The cluster is closed first, which frees the threads that wait for it.
    with ThreadPoolExecutor(in_flight) as threads, closing(cluster):
        yield Workers(cluster.run, threads, in_flight)
