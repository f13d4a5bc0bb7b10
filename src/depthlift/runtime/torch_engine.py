"""The PyTorch engine, for GPUs and for weights that were never exported."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from depthlift.runtime.devices import torch_device
from depthlift.runtime.engines import Estimate, Inputs
from depthlift.runtime.replay import Replayed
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
        on_gpu = self._device.type == "cuda"
        self._run = Replayed(self._estimate, self._device) if on_gpu else self._estimate

    @torch.inference_mode()
    def __call__(self, inputs: Inputs) -> Estimate:
        # The photo travels as bytes, a quarter of its size as floats.
        given = [torch.tensor(np.ascontiguousarray(x), device=self._device) for x in inputs]
        if self._hinter:
            with self._precision():
                given.append(self._hinter(inputs.photo, self.header.network.shrink(inputs.ratio)))
        return Estimate(*(plane.cpu().numpy() for plane in self._run(*given) if plane is not None))

    def _estimate(
        self, photo: Tensor, depth: Tensor, valid: Tensor, trust: Tensor, *hints: Tensor
    ) -> list[Tensor]:
        photo = photo.permute(2, 0, 1).contiguous()[None] / 255
        maps = (plane[None, None].float() for plane in (depth, valid, trust))
        with self._precision():
            sharp, logit, _ = self._network(photo, *maps, *hints)
        return [sharp[0, 0].float(), *([] if logit is None else [logit[0, 0].float().sigmoid()])]

    def _precision(self) -> torch.autocast:
        return torch.autocast(self._device.type, torch.float16, enabled=self._half)
