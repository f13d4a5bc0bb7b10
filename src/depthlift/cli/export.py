"""`depthlift export`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from depthlift.core.errors import needs_extra


def export(
    model: str,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    half: bool = False,
) -> None:
    """Write a model as one ONNX file, which runs without PyTorch.

    Args:
        model: A name from `depthlift models`, or a weights file. NAME-x4 picks a scale.
        output: The .onnx file to write.
        half: Store the weights in float16, which halves the file.
    """
    from depthlift.runtime.cards import find_weights

    with needs_extra("train", "exporting"):
        from depthlift.training.export import export_onnx

    export_onnx(find_weights(model), output, half)
    print(f"{output}: {output.stat().st_size / 1e6:.1f} MB")
