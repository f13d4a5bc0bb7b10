"""`depthlift upsample PHOTO DEPTH`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from depthlift.align.tracker import Tracker
from depthlift.cli.output import depth_span, libraries_silenced
from depthlift.core.errors import OutputError
from depthlift.core.options import Options
from depthlift.core.units import unit_name
from depthlift.io.frames import Shot, read_frame
from depthlift.io.writers import becomes_millimetres, check_output
from depthlift.pipeline.one_frame import lift_frame
from depthlift.pipeline.result import LAYER_SUFFIXES, Result
from depthlift.runtime.model import Model


def upsample_frame(
    shot: Shot, layers: dict[Any, Path | None], model: str, device: str, options: Options
) -> None:
    outputs = {layer: path for layer, path in layers.items() if path}
    if len({path.resolve() for path in outputs.values()}) < len(outputs):
        raise OutputError("two outputs have the same name")
    for layer, path in outputs.items():
        check_output(path, shot.paths, LAYER_SUFFIXES[layer])
    with libraries_silenced():
        frame = read_frame(shot, options)
    result = lift_frame(Model(model, device), frame, options, Tracker())
    result = replace(result, inputs=shot.paths)
    for layer, path in outputs.items():
        result.save(path, layer)
    print(f"{outputs['depth']}: {_summary(result, outputs['depth'])}")
    if result.alignment.status != "off":
        print(f"alignment: {result.alignment}")


def _summary(result: Result, output: Path) -> str:
    height, width = result.depth.shape
    values, metres = result.depth[result.valid], result.unit.metres(result.depth, result.valid)
    span = depth_span(values.min(), values.max(), metres)
    if metres:
        written = "mm" if becomes_millimetres(output, result.unit) else unit_name(metres)
        written = "m" if output.suffix.lower() in (".ply", ".html") else written
        read = "input" if result.unit.stated else "input assumed"
        span += f" ({read} in {unit_name(metres)}, written in {written})"
    holes = f"{result.filled.mean():.1%} filled, {1 - result.valid.mean():.1%} left as holes"
    return f"{width}x{height}, {span}, {holes}"
