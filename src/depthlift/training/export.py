"""A network as one ONNX file, which takes any image size and carries its own header."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from depthlift.io.atomic import atomic_write
from depthlift.io.writers import check_output
from depthlift.runtime.header import Header
from depthlift.runtime.torch_weights import ONNX_PREFIX, load_network

OPSET = 18


class _Graph(nn.Module):
    """The attribute's name gives the parameters their `ONNX_PREFIX`."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, photo: Tensor, depth: Tensor, valid: Tensor, trust: Tensor
    ) -> tuple[Tensor, ...]:
        sharp, logit = self.network(photo, depth, valid, trust)
        return (sharp,) if logit is None else (sharp, logit.sigmoid())


def export_onnx(weights: Path, output: Path, half: bool = False) -> None:
    """`half` stores the weights in float16; the arithmetic stays in float32."""
    check_output(output, [weights], [".onnx"])
    network, header = load_network(weights)
    model = _trace(_Graph(network).eval(), header)
    _strip_debug_notes(model.graph)
    if half:
        _store_as_half(model.graph)
    onnx.helper.set_model_props(model, header.as_metadata())
    with atomic_write(output) as partial:
        partial.write_bytes(model.SerializeToString())


def _trace(graph: _Graph, header: Header) -> onnx.ModelProto:
    scale = round(header.max_ratio)
    # Sizes that share no factor keep the tracer from assuming a relation between them.
    height, width = 139, 173
    shapes = (3, height * scale, width * scale), *[(1, height, width)] * 3
    example = tuple(torch.empty(1, *shape) for shape in shapes)
    free = torch.export.Dim.DYNAMIC
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            graph,
            example,
            input_names=["photo", "depth", "valid", "trust"],
            output_names=["sharp", "confidence"],
            dynamic_shapes=[{2: free, 3: free}] * len(example),
            opset_version=OPSET,
            # Folding would rename parameters; runtimes optimise as they load anyway.
            optimize=False,
            verbose=False,
        )
    assert program is not None
    return program.model_proto


def _strip_debug_notes(graph: onnx.GraphProto) -> None:
    """They hold stack traces, and so the exporting machine's paths."""
    del graph.value_info[:]
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del item.metadata_props[:]
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _strip_debug_notes(attribute.g)


def _store_as_half(graph: onnx.GraphProto) -> None:
    widened = {}
    for tensor in graph.initializer:
        if tensor.name.startswith(ONNX_PREFIX) and tensor.data_type == onnx.TensorProto.FLOAT:
            values = onnx.numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(onnx.numpy_helper.from_array(values, tensor.name))
            widened[tensor.name] = f"{tensor.name}.float"
    for node in graph.node:
        node.input[:] = [widened.get(name, name) for name in node.input]
    for name, wide in widened.items():
        graph.node.insert(
            0, onnx.helper.make_node("Cast", [name], [wide], to=onnx.TensorProto.FLOAT)
        )
