"""Choosing a PyTorch device."""

import re

import torch

from depthlift.core.errors import ModelError


def torch_device(name: str) -> torch.device:
    """`name` is `cpu`, `cuda`, `cuda:N`, or `auto` for a GPU where there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:\d)?", name):
        raise ModelError(f"unknown device {name!r}: use cpu, cuda or cuda:N")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise ModelError(f"device {name} is not available: PyTorch finds no such GPU")
    return device
