"""`depthlift mesh`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from depthlift.cli.jobs import run_job
from depthlift.core.options import ReadOptions


def mesh(
    source: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    voxel: float = 0.01,
    model: str = "lift",
    device: str = "cpu",
    calibration: Path | None = None,
    keep_poses: bool = False,
    single_frames: bool = False,
    cluster: str | None = None,
    options: Annotated[ReadOptions, Parameter(name="*")] = ReadOptions(),  # noqa: B008
) -> None:
    """Make a coloured mesh of a capture that has poses.

    Args:
        source: A capture, or a folder that `depthlift upsample` wrote, which is fused as it is.
        output: A .ply, .glb or .obj file.
        voxel: The size of the finest detail, in metres.
        model: A name from `depthlift models`, or a weights file.
        device: cpu or cuda.
        calibration: Takes the place of the capture's own cameras.
        keep_poses: Fuse by the capture's own poses, and not the refined ones.
        single_frames: Take each frame by itself, and keep its pose. This is much faster.
        cluster: The address of a Dask scheduler to compute on.
    """
    from depthlift.jobs.mesh import mesh_capture

    job = partial(
        mesh_capture,
        source,
        output,
        voxel=voxel,
        model=model,
        device=device,
        calibration=calibration,
        keep_poses=keep_poses,
        single_frames=single_frames,
        **vars(options),
    )
    run_job(job, cluster)
