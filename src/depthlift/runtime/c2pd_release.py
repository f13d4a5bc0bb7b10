"""Checkpoints in the layout of C2PD's authors."""

import pickle
import re
from pathlib import Path

import torch
from torch import Tensor

from depthlift.core.architectures import C2pdSettings
from depthlift.runtime.header import Header

PREFIXES = {
    "Extractor1.1.": "first_extractor.unet.",
    "Extractor2.1.": "extractors.0.unet.",
    "modeling.mlp.fc1.": "isovolumetric.read.",
    "modeling.mlp.fc2.": "isovolumetric.write.",
    "deform.CAPO.mlp.fc1.": "pcgd.0.operator.read.",
    "deform.CAPO.mlp.fc2.": "pcgd.0.operator.write.",
}
# Their linear layers are our convolutions.
KERNELS = {
    "isovolumetric.read.weight": (2, 3, 3),
    "isovolumetric.write.weight": (64, 1, 1),
    "pcgd.0.operator.read.weight": (2, 1, 4),
    "pcgd.0.operator.write.weight": (32, 1, 1),
}


def read_release(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """Tensors under our names, and metadata as our own files have it."""
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise ValueError("it is not a plain PyTorch state dict") from error
    tensors = {_our_name(name.removeprefix("module.")): tensor for name, tensor in saved.items()}
    for name, shape in KERNELS.items():
        tensors[name] = tensors[name].unflatten(1, shape)
    # Only the file's name, such as C2PD_8.pth, says which scale it was trained at.
    named = re.search(r"[_x](4|8|16|32)$", path.stem)
    least, most = (int(named[1]),) * 2 if named else (4, 32)
    return tensors, Header(network=C2pdSettings(), min_ratio=least, max_ratio=most).as_metadata()


def _our_name(name: str) -> str:
    for theirs, ours in PREFIXES.items():
        if name.startswith(theirs):
            return ours + name.removeprefix(theirs)
    raise ValueError(f"{name} is not a parameter of C2PD")
