"""DINOv2's features with PyTorch, for GPUs and for training."""

import numpy as np
import torch
from torch import Tensor

from depthlift.nets.dinov2 import Dinov2
from depthlift.runtime.hints import dinov2_weights, in_patches


class TorchHinter:
    def __init__(self, device: torch.device) -> None:
        self._device, self._network = device, Dinov2().eval()
        self._network.load_state_dict({k: torch.tensor(v) for k, v in dinov2_weights().items()})
        self._network.to(device)

    @torch.no_grad()
    def __call__(self, photo: np.ndarray, shrink: float = 1) -> Tensor:
        """uint8 (H, W, 3) to (1, HINT_CHANNELS, h, w)."""
        return self._network(torch.tensor(in_patches(photo, shrink), device=self._device))
