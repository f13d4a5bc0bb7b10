"""Running a training step on a GPU as one recorded CUDA graph. A step is thousands of small
kernels, which Python takes longer to launch than the GPU to run."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from depthlift.training.batches import Batch

# Steps that run as usual first, so that libraries can choose kernels and set up their state.
REHEARSALS = 2

Step = Callable[[Batch], Tensor]


class Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    batch: Sequence[Tensor | None]
    loss: Tensor


class Replayed:
    """`step`, recorded once for each shape of batch. It must do the same work for any values, and
    never wait for the GPU."""

    def __init__(self, step: Step, device: torch.device) -> None:
        self._step, self._device = step, device
        self._stream, self._pool = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()
        self._calls: Counter[object] = Counter()
        self._recordings: dict[object, Recording] = {}

    def __call__(self, batch: Batch) -> Tensor:
        shapes = tuple(None if plane is None else plane.shape for plane in batch)
        self._calls[shapes] += 1
        if self._calls[shapes] <= REHEARSALS:
            return self._step(batch)
        with torch.cuda.device(self._device):
            if shapes not in self._recordings:
                self._recordings[shapes] = self._record(batch)
            recording = self._recordings[shapes]
            for slot, plane in zip(recording.batch, batch, strict=True):
                if slot is not None and plane is not None:
                    slot.copy_(plane)
            recording.graph.replay()
            return recording.loss.clone()

    def _record(self, batch: Batch) -> Recording:
        slots = Batch._make(None if plane is None else plane.clone() for plane in batch)
        graph = torch.cuda.CUDAGraph()
        # Another thread goes on drawing batches meanwhile.
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            return Recording(graph, slots, self._step(slots))
