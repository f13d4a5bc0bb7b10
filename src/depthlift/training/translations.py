"""ONNX for the operators that PyTorch's exporter translates slowly, or not at all."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from onnxscript import opset18 as op


def _resize_nearest(x: Any, size: Sequence[Any], factors: None = None) -> Any:
    one: Any = op.Constant(value_ints=[1])
    sides = (op.Reshape(side, one) for side in size)
    sizes = op.Concat(op.Shape(x, end=2), *sides, axis=0)
    return op.Resize(x, None, None, sizes, mode="nearest", nearest_mode="round_prefer_ceil")


def _stride(x: Any, dim: int) -> Any:
    """The tracer of a branch may read a width off a stride."""
    return op.ReduceProd(op.Shape(x, start=dim + 1), keepdims=False)


TRANSLATIONS: dict[Callable, Callable] = {
    torch.ops.aten._upsample_nearest_exact2d.vec: _resize_nearest,
    torch.ops.aten.sym_stride.int: _stride,
}
