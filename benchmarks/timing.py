"""What the benchmarks share."""

import os
import resource
import statistics
import subprocess
import sys
import time


def milliseconds(work, repeats=5):
    """The median time of `work()`, after one call to warm up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def megabytes(usage):
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def peak_megabytes():
    return megabytes(resource.getrusage(resource.RUSAGE_SELF))


def command(*arguments):
    """Milliseconds from start to exit, and peak megabytes."""
    start = time.perf_counter()
    line = [sys.executable, "-m", "depthlift", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(line, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return 1000 * (time.perf_counter() - start), megabytes(usage)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells):
    print_row(*cells)
    print_row(*["---"] * len(cells))
