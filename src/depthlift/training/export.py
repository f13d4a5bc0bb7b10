"""A network as one ONNX file, which takes any image size and carries its own header."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from depthlift.core.architectures import HINT_CHANNELS, HINT_PATCH
from depthlift.io.atomic import atomic_write
from depthlift.io.writers import check_output
from depthlift.nets.dinov2 import Dinov2
from depthlift.runtime.header import Header
from depthlift.runtime.torch_weights import ONNX_PREFIX, load_network
from depthlift.training.translations import TRANSLATIONS

OPSET = 18


class _Graph(nn.Module):
    """The attribute's name gives the parameters their `ONNX_PREFIX`."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        sharp, logit, _ = self.network(*inputs)
        return (sharp,) if logit is None else (sharp, logit.sigmoid())


def export_onnx(weights: Path, output: Path, half: bool = False) -> None:
    """`half` stores the weights in float16; the arithmetic stays in float32."""
    check_output(output, [weights], [".onnx"])
    network, header = load_network(weights)
    model = _trace(_Graph(network), _example(header), ["sharp", "confidence"])
    _set_constants_apart(model.graph, network)
    if half:
        _store_as_half(model.graph)
    onnx.helper.set_model_props(model, header.as_metadata())
    _save(model, output)


def export_dinov2_graph(output: Path) -> None:
    """Without its weights, which `runtime.hints` fetches."""
    network = Dinov2()
    for parameter in network.parameters():
        # The exporter would merge parameters that are equal.
        nn.init.normal_(parameter)
    example = {"photo": torch.empty(1, 3, 23 * HINT_PATCH, 29 * HINT_PATCH)}
    model, weights = _trace(network, example, ["hints"]), network.state_dict()
    for tensor in model.graph.initializer:
        if tensor.name in weights:
            onnx.external_data_helper.set_external_data(tensor, "fetched")
            tensor.ClearField("raw_data")
    _save(model, output)


def _example(header: Header) -> dict[str, Tensor]:
    scale = round(header.max_ratio)
    # Sizes that share no factor keep the tracer from assuming a relation between them.
    height, width = 139, 173
    shapes = {"photo": (3, height * scale, width * scale)}
    shapes |= dict.fromkeys(("depth", "valid", "trust"), (1, height, width))
    if header.network.takes_hints:
        shapes["hints"] = HINT_CHANNELS, 23, 29
    return {name: torch.empty(1, *shape) for name, shape in shapes.items()}


def _trace(graph: nn.Module, example: dict[str, Tensor], outputs: list[str]) -> onnx.ModelProto:
    free = torch.export.ShapesCollection()
    for tensor in example.values():
        free[tensor] = dict.fromkeys((2, 3), torch.export.Dim.DYNAMIC)
    inputs = tuple(example.values())
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            graph.eval(),
            inputs,
            input_names=list(example),
            output_names=outputs,
            dynamic_shapes=free.dynamic_shapes(graph, inputs),
            opset_version=OPSET,
            custom_translation_table=TRANSLATIONS,
            # Folding would rename parameters; runtimes optimise as they load anyway.
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    _strip_debug_notes(model.graph)
    return model


def _save(model: onnx.ModelProto, output: Path) -> None:
    with atomic_write(output) as partial:
        partial.write_bytes(model.SerializeToString())


def _strip_debug_notes(graph: onnx.GraphProto) -> None:
    """They hold stack traces, and so the exporting machine's paths."""
    values = *graph.input, *graph.output, *graph.initializer, *graph.value_info
    for item in (graph, *graph.node, *values):
        del item.metadata_props[:]
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _strip_debug_notes(attribute.g)


def _set_constants_apart(graph: onnx.GraphProto, network: nn.Module) -> None:
    """The exporter names a module's constants as it does its weights."""
    weights = {ONNX_PREFIX + name for name in network.state_dict()}
    renamed = {}
    for tensor in graph.initializer:
        if tensor.name.startswith(ONNX_PREFIX) and tensor.name not in weights:
            name, tensor.name = tensor.name, tensor.name.removeprefix(ONNX_PREFIX)
            renamed[name] = tensor.name
    _rename_inputs(graph, renamed)


def _rename_inputs(graph: onnx.GraphProto, names: dict[str, str]) -> None:
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]


def _store_as_half(graph: onnx.GraphProto) -> None:
    widened = {}
    for tensor in graph.initializer:
        if tensor.name.startswith(ONNX_PREFIX) and tensor.data_type == onnx.TensorProto.FLOAT:
            values = onnx.numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(onnx.numpy_helper.from_array(values, tensor.name))
            widened[tensor.name] = f"{tensor.name}.float"
    _rename_inputs(graph, widened)
    for name, wide in widened.items():
        graph.node.insert(
            0, onnx.helper.make_node("Cast", [name], [wide], to=onnx.TensorProto.FLOAT)
        )
