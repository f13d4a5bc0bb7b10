"""This process's place in a run, alone or under `torchrun`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from depthlift.runtime.devices import torch_device
from depthlift.training.replay import Replayed, Step


@dataclass(frozen=True)
class Worker:
    device: torch.device
    rank: int = 0

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def synchronised(self, network: nn.Module) -> nn.Module:
        """The network, with its gradients averaged over all workers."""
        return DistributedDataParallel(network) if dist.is_initialized() else network

    def replayed(self, step: Step) -> Step:
        """Only a GPU that works alone can record a step: several wait for each other."""
        alone = self.device.type == "cuda" and not dist.is_initialized()
        return Replayed(step, self.device) if alone else step

    def leaders(self, value: float) -> float:
        """The first worker's value, so that all agree on the time and stop at the same step."""
        if not dist.is_initialized():
            return value
        shared = torch.tensor(value, dtype=torch.float64, device=self.device)
        dist.broadcast(shared, 0)
        return shared.item()


@contextmanager
def join_run(device_name: str) -> Iterator[Worker]:
    device = torch_device(device_name)
    # Crops keep their size, so the search for the fastest convolutions soon pays.
    torch.backends.cudnn.benchmark = True
    if not dist.is_torchelastic_launched():
        yield Worker(device)
        return
    if device.type == "cuda":
        device = torch_device(f"cuda:{os.environ['LOCAL_RANK']}")
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Worker(device, dist.get_rank())
    finally:
        dist.destroy_process_group()
