"""`depthlift upsample`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from depthlift.cli.jobs import run_job
from depthlift.cli.output import libraries_silenced
from depthlift.core.errors import InputError
from depthlift.core.options import DepthFormat, Layers, Options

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
    format: Annotated[DepthFormat, CAPTURE] = "png",
    voxel: Annotated[float, CAPTURE] = 0.005,
    normals: Annotated[bool, CAPTURE] = False,
    keep_poses: Annotated[bool, CAPTURE] = False,
    single_frames: Annotated[bool, CAPTURE] = False,
    cluster: Annotated[str | None, CAPTURE] = None,
) -> None:
    """Upsample a depth map to its photo's size, or every frame of a capture.

    Args:
        source: A photo; a capture, as a folder, a ZIP or a recording; or a folder or quoted
            pattern of photos.
        depth: The depth map or point cloud, or a folder or quoted pattern of them. A portrait
            photo needs none.
        output: For one frame a .png, .tiff, .exr, .pfm, .npy, .ply or .html; else a folder, a
            .ply, an .mcap or an .html.
        model: A name from `depthlift models`, or a weights file.
        device: cpu or cuda.
        calibration: Our own or another tool's, or the photo's intrinsics alone.
        valid: A mask of the measured pixels. Without one, a depth of 0 or less is a hole.
        confidence: The sensor's confidence map.
        save_confidence: Write the result's confidence here.
        save_filled: Write the mask of filled pixels here.
        preview: Write a picture of input and result here.
        format: The format of the depth files.
        voxel: The spacing of a merged point cloud, in metres.
        normals: Write normal maps too.
        keep_poses: Write the capture's own poses, and not the refined ones.
        single_frames: Take each frame by itself, and keep its pose. This is much faster.
        cluster: The address of a Dask scheduler to compute on.
    """
    from depthlift.io.pairing import is_many, is_photo

    layers: Layers = {"confidence": save_confidence, "filled": save_filled, "preview": preview}
    portrait = depth is None and is_photo(source) and output.suffix
    if portrait or (depth is not None and not (is_many(source) or is_many(depth))):
        from depthlift.pipeline.lifter import load
        from depthlift.pipeline.result import check_layers

        layers = {"depth": output, **layers}
        check_layers(layers, filter(None, (source, depth, valid, confidence, calibration)))
        lift = load(model, device)
        with libraries_silenced():
            result = lift(
                source, depth, valid, confidence, calibration=calibration, **vars(options)
            )
        result.save_layers(layers)
        print(result.summary(output))
        return
    if valid or confidence or any(layers.values()):
        raise InputError(
            "--valid, --confidence, --preview and the --save options are for one frame"
        )
    from depthlift.jobs.captures import upsample_capture

    job = partial(
        upsample_capture,
        source,
        output,
        depths=depth,
        model=model,
        device=device,
        calibration=calibration,
        format=format,
        voxel=voxel,
        normals=normals,
        keep_poses=keep_poses,
        single_frames=single_frames,
        **vars(options),
    )
    run_job(job, cluster)
