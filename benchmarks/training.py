"""How much of a training step is spent waiting for data, once the pool of scenes is full.

python -m benchmarks.training recipes/lift-start.toml DATA [DEVICE]
"""

import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from depthlift.training.loop import Run
from depthlift.training.recipe import read_recipe
from depthlift.training.workers import join_run

WARM_UP, STEPS = 250, 200


class TimedRun(Run):
    waited = 0.0

    def _batches(self, first_step):
        batches = super()._batches(first_step)
        while True:
            start = time.perf_counter()
            batch = next(batches)
            self.waited += time.perf_counter() - start
            yield batch


def main(recipe, data, device="cpu"):
    with TemporaryDirectory() as folder, join_run(device) as worker:
        run = TimedRun(read_recipe(Path(recipe)), Path(data), Path(folder), worker)
        steps = run.steps()
        list(islice(steps, WARM_UP))
        run.waited, start = 0.0, time.perf_counter()
        list(islice(steps, STEPS))
        taken = time.perf_counter() - start
    print(f"{1000 * taken / STEPS:.0f} ms a step, {run.waited / taken:.1%} of it waiting for data")


if __name__ == "__main__":
    main(*sys.argv[1:])
