"""`depthlift upsample`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from depthlift.core.options import Align, DepthOrientation, Fill, Kind, OutputFrame

if TYPE_CHECKING:
    from depthlift.pipeline.result import Result


def upsample(
    photo: Path,
    depth: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    model: str = "lift",
    device: str = "cpu",
    valid: Path | None = None,
    confidence: Path | None = None,
    depth_unit: str | None = None,
    kind: Kind = "depth",
    calibration: Path | None = None,
    align: Align | None = None,
    frame: OutputFrame = "photo",
    fill: Fill = "small",
    size: tuple[int, int] | None = None,
    depth_orientation: DepthOrientation = "auto",
) -> None:
    """Upsample a depth map to its photo's size.

    Args:
        photo: A PNG, JPEG or TIFF.
        depth: An 8- or 16-bit PNG or PGM, a float TIFF, a PFM or an NPY.
        output: Its suffix picks the format: .png, .tiff, .pfm or .npy.
        model: A name from `depthlift models`, or a weights file.
        device: cpu or cuda.
        valid: A mask of the measured pixels. Without one, a depth of 0 or less is a hole.
        confidence: The sensor's confidence map. Pixels at 0 become holes.
        depth_unit: m, cm, mm, or the metres per unit.
        kind: What the depth map holds.
        calibration: Our own, OpenCV's, RealSense's or Azure Kinect's, for unregistered depth.
        align: Whether to find and correct misalignment. Default: auto for the lift models.
        frame: Whose view the output has.
        fill: Which holes to fill.
        size: Width and height of the output, if not the photo's.
        depth_orientation: How the depth is stored, if the photo has an EXIF orientation.
    """
    from depthlift.io.frames import paths_among
    from depthlift.io.writers import check_output
    from depthlift.pipeline.lifter import load

    check_output(output, paths_among(photo, depth, valid, confidence, calibration))
    result = load(model, device)(
        photo,
        depth,
        valid=valid,
        confidence=confidence,
        depth_unit=depth_unit,
        kind=kind,
        calibration=calibration,
        align=align,
        frame=frame,
        fill=fill,
        size=size,
        depth_orientation=depth_orientation,
    )
    result.save(output)
    print(f"{output}: {_summary(result, output)}")
    if result.alignment.status != "off":
        print(f"alignment: {result.alignment}")


def _summary(result: "Result", output: Path) -> str:
    from depthlift.core.units import typical_value, unit_name
    from depthlift.io.writers import becomes_millimetres

    height, width = result.depth.shape
    values = result.depth[result.valid]
    low, high = values.min(), values.max()
    metres = result.unit.metres(typical_value(result.depth, result.valid))
    if metres is None:
        span = f"{low:.4g} to {high:.4g} in the input's unit"
    else:
        read = f"input {'' if result.unit.stated else 'assumed '}in {unit_name(metres)}"
        written = "mm" if becomes_millimetres(output, result.unit) else unit_name(metres)
        span = f"{low * metres:.2f} to {high * metres:.2f} m ({read}, written in {written})"
    holes = f"{result.filled.mean():.1%} filled, {1 - result.valid.mean():.1%} left as holes"
    return f"{width}x{height}, {span}, {holes}"
