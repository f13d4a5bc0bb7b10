"""The PyTorch engine, for GPUs and for weights that were never exported."""

from pathlib import Path

import numpy as np
import torch

from depthlift.runtime.devices import torch_device
from depthlift.runtime.engines import Estimate, Inputs
from depthlift.runtime.torch_hints import TorchHinter
from depthlift.runtime.torch_weights import load_network


class TorchEngine:
    """With `half`, the default on a GPU, convolutions run in float16. Depth stays in float32."""

    def __init__(self, path: Path, device: str, half: bool | None = None) -> None:
        self._device = torch_device(device)
        self._half = self._device.type == "cuda" if half is None else half
        network, self.header = load_network(path)
        self._network = network.to(self._device)
        self._hinter = TorchHinter(self._device) if self.header.network.takes_hints else None

    @torch.inference_mode()
    def __call__(self, inputs: Inputs) -> Estimate:
        # The photo travels as bytes, a quarter of its size as floats.
        photo, *maps = (torch.tensor(np.ascontiguousarray(x), device=self._device) for x in inputs)
        photo = photo.permute(2, 0, 1).contiguous()[None] / 255
        with torch.autocast(self._device.type, torch.float16, enabled=self._half):
            batch = [photo, *(x[None, None].float() for x in maps)]
            if self._hinter:
                batch.append(self._hinter(inputs.photo, self.header.network.shrink(inputs.ratio)))
            sharp, logit, _ = self._network(*batch)
        confidence = None if logit is None else logit.float().sigmoid()[0, 0].cpu().numpy()
        return Estimate(sharp[0, 0].float().cpu().numpy(), confidence)
