"""The PyTorch engine, for GPUs and for weights that were never exported."""

from pathlib import Path

import torch

from depthlift.runtime.devices import torch_device
from depthlift.runtime.engines import Estimate, Inputs
from depthlift.runtime.torch_weights import load_network


class TorchEngine:
    def __init__(self, path: Path, device: str) -> None:
        self._device = torch_device(device)
        network, self.header = load_network(path)
        self._network = network.to(self._device)

    @torch.inference_mode()
    def __call__(self, inputs: Inputs) -> Estimate:
        batch = inputs.as_batch().values()
        sharp, logit = self._network(*(torch.from_numpy(x).to(self._device) for x in batch))
        confidence = None if logit is None else logit.sigmoid()[0, 0].cpu().numpy()
        return Estimate(sharp[0, 0].cpu().numpy(), confidence)
