"""Weights files to PyTorch networks, and back."""

from pathlib import Path

import onnx
import torch
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor, nn

from depthlift.core.errors import ModelError, reading
from depthlift.io.atomic import atomic_write
from depthlift.nets.build import build_network
from depthlift.runtime.c2pd_release import read_release
from depthlift.runtime.header import Header, read_header

ONNX_PREFIX = "network."


def load_network(path: Path) -> tuple[nn.Module, Header]:
    """The network in one of our files or in a C2PD checkpoint, on the CPU, ready for inference."""
    with reading(path, "the weights", ModelError):
        readers = {".onnx": _read_onnx, ".pth": read_release, ".pt": read_release}
        tensors, metadata = readers.get(path.suffix, read_tensors)(path)
        header = read_header(metadata, path)
        network = build_network(header.network)
        network.load_state_dict(tensors)
    return network.eval(), header


def save_network(network: nn.Module, header: Header, path: Path) -> None:
    write_tensors(network.state_dict(), header.as_metadata(), path)


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    with safe_open(path, "pt") as file:
        return {name: file.get_tensor(name) for name in file.keys()}, file.metadata()  # noqa: SIM118


def write_tensors(tensors: dict[str, Tensor], metadata: dict[str, str], path: Path) -> None:
    with atomic_write(path) as partial:
        partial.write_bytes(save({k: t.cpu().contiguous() for k, t in tensors.items()}, metadata))


def _read_onnx(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """Our exports keep each parameter under its own name, so one file serves both engines."""
    model = onnx.load(path, load_external_data=False)
    tensors = {
        tensor.name.removeprefix(ONNX_PREFIX): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in model.graph.initializer
        if tensor.name.startswith(ONNX_PREFIX)
    }
    return tensors, {entry.key: entry.value for entry in model.metadata_props}
