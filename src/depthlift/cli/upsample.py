"""`depthlift upsample`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter
from cyclopts.validators import Number

from depthlift.core.errors import InputError
from depthlift.core.options import Options

ONE_FRAME = Parameter(group=Group("For one frame", sort_key=1))
CAPTURE = Parameter(group=Group("For a capture", sort_key=2))


def upsample(
    source: Path,
    depth: Path | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    model: str = "lift",
    device: str = "cpu",
    calibration: Path | None = None,
    options: Annotated[Options, Parameter(name="*")] = Options(),  # noqa: B008
    valid: Annotated[Path | None, ONE_FRAME] = None,
    confidence: Annotated[Path | None, ONE_FRAME] = None,
    save_confidence: Annotated[Path | None, ONE_FRAME] = None,
    save_filled: Annotated[Path | None, ONE_FRAME] = None,
    preview: Annotated[Path | None, ONE_FRAME] = None,
    format: Annotated[Literal["png", "tiff", "exr", "pfm", "npy"], CAPTURE] = "png",
    voxel: Annotated[float, CAPTURE, Parameter(validator=Number(gte=0.0005))] = 0.005,
    cluster: Annotated[str | None, CAPTURE] = None,
) -> None:
    """Upsample a depth map to its photo's size, or every frame of a capture.

    Args:
        source: A photo; a capture, as a folder or a ZIP; or a folder or quoted pattern of photos.
        depth: The depth map, or a folder or quoted pattern of them.
        output: For one frame a .png, .tiff, .exr, .pfm, .npy, .ply or .html; else a folder or a
            .ply.
        model: A name from `depthlift models`, or a weights file.
        device: cpu or cuda.
        calibration: Our own, OpenCV's, RealSense's or Azure Kinect's, or the photo's intrinsics.
        valid: A mask of the measured pixels. Without one, a depth of 0 or less is a hole.
        confidence: The sensor's confidence map.
        save_confidence: Write the result's confidence here.
        save_filled: Write the mask of filled pixels here.
        preview: Write a picture of input and result here.
        format: The format of the depth files.
        voxel: The spacing of a merged point cloud, in metres.
        cluster: The address of a Dask scheduler to compute on.
    """
    from depthlift.io.frames import Shot
    from depthlift.io.pairing import is_many

    extras = {"confidence": save_confidence, "filled": save_filled, "preview": preview}
    if depth is not None and not (is_many(source) or is_many(depth)):
        from depthlift.cli.upsample_frame import upsample_frame

        shot = Shot(source, depth, valid, confidence, calibration)
        upsample_frame(shot, {"depth": output, **extras}, model, device, options)
    elif valid or confidence or any(extras.values()):
        raise InputError(
            "--valid, --confidence, --preview and the --save options are for one frame"
        )
    else:
        from depthlift.cli.upsample_capture import upsample_capture

        upsample_capture(
            source, depth, calibration, output, model, device, options, format, voxel, cluster
        )
