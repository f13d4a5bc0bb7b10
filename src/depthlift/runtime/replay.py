"""Running a function on a GPU as one recorded CUDA graph. Our networks are thousands of small
kernels, which Python takes longer to launch than the GPU to run."""

from collections import Counter
from collections.abc import Callable, Sequence
from threading import Lock
from typing import NamedTuple

import torch
from torch import Tensor

# Calls that run as usual first, so that libraries can choose kernels and set up their state.
REHEARSALS = 2
MOST_RECORDINGS = 16

Tensors = Sequence[Tensor | None]


class Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: Tensors
    outputs: Tensors


class Replayed:
    """`function`, recorded once for each set of shapes that keeps coming back. It must do the same
    work for any values, and never wait for the GPU."""

    def __init__(self, function: Callable[..., Tensors], device: torch.device) -> None:
        self._function, self._device = function, device
        self._stream, self._pool = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()
        self._calls: Counter[object] = Counter()
        self._recordings: dict[object, Recording] = {}
        self._lock = Lock()

    def __call__(self, *inputs: Tensor | None) -> Tensors:
        shapes = tuple(None if x is None else x.shape for x in inputs)
        with self._lock, torch.cuda.device(self._device):
            if shapes not in self._recordings:
                self._calls[shapes] += 1
                if self._calls[shapes] <= REHEARSALS or len(self._recordings) == MOST_RECORDINGS:
                    return self._function(*inputs)
                self._recordings[shapes] = self._record(_copies(inputs))
            recording = self._recordings[shapes]
            for slot, given in zip(recording.inputs, inputs, strict=True):
                if slot is not None and given is not None:
                    slot.copy_(given)
            recording.graph.replay()
            return _copies(recording.outputs)

    def _record(self, inputs: Tensors) -> Recording:
        graph = torch.cuda.CUDAGraph()
        # Other threads may go on using the GPU meanwhile.
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            return Recording(graph, inputs, self._function(*inputs))


def _copies(tensors: Tensors) -> Tensors:
    return [None if x is None else x.clone() for x in tensors]
