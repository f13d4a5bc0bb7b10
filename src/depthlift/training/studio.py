"""A training image, and the place where it is made ready for the network."""

import os
import signal
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import cached_property
from multiprocessing import get_context, parent_process
from pathlib import Path
from threading import Thread
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from depthlift.core.architectures import HINT_CELL
from depthlift.core.trust import ALIGNED
from depthlift.io.atomic import atomic_write
from depthlift.nets.operators import resize
from depthlift.runtime.torch_hints import TorchHinter

# Each holds PyTorch and the textures: about 1 GB.
MOST_HELPERS = 8


class Image(NamedTuple):
    """photo uint8 (3, H, W); truth and known (1, H, W); a real sensor's coarse (1, h, w).

    A rendering is noiseless, and has `beyond`, its depth with all glass taken away. `hints`
    (HINT_CHANNELS, H / 16, W / 16) are for a network that takes them.
    """

    photo: Tensor
    truth: Tensor
    known: Tensor
    coarse: Tensor | None = None
    trust: float = ALIGNED
    beyond: Tensor | None = None
    hints: Tensor | None = None


class Studio:
    """The training device, and DINOv2 on it if the network takes hints."""

    def __init__(self, device: torch.device, takes_hints: bool = False) -> None:
        self.device, self._hinter = device, TorchHinter(device) if takes_hints else None

    @cached_property
    def spare_cores(self) -> Executor | None:
        """The CPU's cores, which a GPU leaves idle."""
        if self.device.type == "cpu":
            return None
        helpers = min(torch.get_num_threads(), MOST_HELPERS)
        return ProcessPoolExecutor(helpers, get_context("spawn"), _start_helper)

    def ready(self, image: Image, hints_cache: Path | None = None) -> Image:
        """An image from the CPU, on the device and with any hints."""
        if self._hinter:
            image = image._replace(hints=_hints(self._hinter, image, hints_cache))
        return each_plane(lambda plane: sent(plane, self.device), image)


def sent(tensor: Tensor, device: torch.device) -> Tensor:
    """From the CPU to the device, without waiting for the work that a GPU has queued."""
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def each_plane(change: Callable[..., Tensor], *images: Image) -> Image:
    fields = zip(*images, strict=True)
    return Image._make(change(*f) if isinstance(f[0], Tensor) else f[0] for f in fields)


def channels_first(array: np.ndarray) -> Tensor:
    return torch.from_numpy(np.atleast_3d(array).transpose(2, 0, 1).copy())


def _hints(hinter: TorchHinter, image: Image, cache: Path | None) -> Tensor:
    if cache and cache.exists():
        return torch.from_numpy(np.load(cache))
    hints = hinter(image.photo.permute(1, 2, 0).contiguous().numpy())
    hints = resize(hints, [side // HINT_CELL for side in image.truth.shape[1:]])[0].half().cpu()
    if cache:
        with atomic_write(cache) as partial:
            np.save(partial, hints.numpy())
    return hints


def _start_helper() -> None:
    """It takes one core, and ends with its parent, however that ends."""

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(0)

    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_parent, daemon=True).start()
