"""All that `depthlift mesh` does."""

from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from depthlift.core.errors import InputError, needs_extra
from depthlift.core.options import ReadKeywords
from depthlift.core.resample import at_most, size_of
from depthlift.io.calibrations.files import CalibrationSource
from depthlift.io.captures.capture import open_capture
from depthlift.io.pairing import files_under
from depthlift.io.writers import check_output
from depthlift.jobs.captures import Track, upsample_capture
from depthlift.jobs.folder import RECORDS, JobFolder
from depthlift.jobs.products import check_mergeable, placed_frames
from depthlift.jobs.report import CaptureReport

MESH_SUFFIXES = (".ply", ".glb", ".obj")
FINEST_VOXEL = 0.002


def mesh_capture(
    source: str | PathLike[str],
    output: str | PathLike[str],
    *,
    voxel: float = 0.01,
    model: str | PathLike[str] = "lift",
    device: str = "cpu",
    calibration: CalibrationSource | None = None,
    keep_poses: bool = False,
    single_frames: bool = False,
    cluster: str | None = None,
    track: Track = lambda frames, total: frames,
    **options: Unpack[ReadKeywords],
) -> CaptureReport:
    """Writes a coloured mesh of a capture that has poses. It needs the `[scan]` extra.

    Args:
        source: a capture, or a folder that `upsample_capture` wrote, which is fused as it is.
        output: a .ply, .glb or .obj file.
        voxel: the size of the finest detail, in metres.
        **options: these and the other keywords are those of `upsample_capture`.
    """
    source, output = Path(source), Path(output)
    is_result = (source / RECORDS).is_dir()
    # An earlier mesh may lie in a folder of results, and is no input.
    check_output(output, [] if is_result else files_under(source), MESH_SUFFIXES)
    if not voxel >= FINEST_VOXEL:
        raise InputError(f"`voxel` must be at least {FINEST_VOXEL} m")
    with needs_extra("scan", "a mesh"):
        from depthlift.io.meshes import FUSED_SIDE, fuse, write_mesh
    with TemporaryDirectory(prefix="depthlift-") as scratch:
        folder = JobFolder(source if is_result else Path(scratch), "png", [])
        if is_result:
            report = CaptureReport("depthlift's results", output, None, records=folder.records())
        else:
            with open_capture(source, calibration=calibration, **options) as capture:
                check_mergeable(capture, source)
                size = at_most(size_of(next(capture.sample()).guide), FUSED_SIDE)
            report = upsample_capture(
                source,
                scratch,
                model=model,
                device=device,
                calibration=calibration,
                format="npy",
                keep_poses=keep_poses,
                single_frames=single_frames,
                cluster=cluster,
                track=track,
                size=size,
                **options,
            )
        mesh = fuse(placed_frames(folder.written_frames(report.records)), voxel)
    write_mesh(output, mesh)
    report.output, report.product = output, f"{len(mesh.faces):,} triangles, {mesh.area:.1f} m2"
    return report
