"""The CUDA path beside the CPU's, on one machine: whether they agree, and their times.

python -m benchmarks.gpu [MODEL ...]
"""

import sys
from functools import partial

import numpy as np

import depthlift
from benchmarks.frames import Sizes, frame
from benchmarks.timing import milliseconds, print_head, print_row
from depthlift.runtime.cards import find_weights
from depthlift.runtime.engines import Inputs
from depthlift.runtime.torch_engine import TorchEngine

SENSORS = Sizes((640, 480), (80, 60)), Sizes((1920, 1440), (256, 192))
MODELS = "lift", "lift-fast", "lift-bicubic", "c2pd-lite", "momnet-t"


def measure(model, sizes):
    photo, depth = frame(sizes)
    on_cpu, on_gpu = (
        partial(depthlift.load(model, device=device), photo, depth, align="off", frame="depth")
        for device in ("cpu", "cuda")
    )
    times = [milliseconds(on_cpu, 3), milliseconds(on_gpu, 21)]
    engine = TorchEngine(find_weights(model, 8), "cuda")
    inputs = Inputs(photo, depth, depth > 0, np.ones((1, 1), np.float32))
    times.append(milliseconds(partial(engine, inputs), 21))
    difference = np.abs(on_gpu().depth / on_cpu().depth - 1)
    return f"{difference.mean():.4%}", f"{(difference > 0.01).mean():.4%}", *np.round(times, 1)


def main(*models):
    print_head("sizes", "model", "mean difference", "over 1%", "CPU ms", "GPU ms", "network alone")
    for model in models or MODELS:
        for sizes in SENSORS if model.startswith("lift") else SENSORS[:1]:
            print_row(sizes, model, *measure(model, sizes))


if __name__ == "__main__":
    main(*sys.argv[1:])
