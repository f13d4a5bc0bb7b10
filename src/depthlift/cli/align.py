"""`depthlift align`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from depthlift.cli.output import progress_bar
from depthlift.core.options import DepthOrientation, Kind


def align(
    photo: Path,
    depth: Path,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    picture: Path | None = None,
    calibration: Path | None = None,
    depth_unit: str | None = None,
    kind: Kind = "depth",
    depth_orientation: DepthOrientation = "auto",
) -> None:
    """Measure how far depth and photo are out of line, in one frame or pooled over many.

    Args:
        photo: A photo, a folder of them, or a quoted pattern such as 'scan/*.jpg'.
        depth: Likewise; files are paired by name or number.
        output: A .json file for the corrected calibration, which --calibration takes.
        picture: A .png or .jpg of the depth's edges on the photo, before and after.
        calibration: The calibration to start from.
        depth_unit: m, cm, mm, or the metres per unit.
        kind: What the depth map holds.
        depth_orientation: How the depth is stored, if the photo has an EXIF orientation.
    """
    from depthlift.io.calibrations.files import write_calibration
    from depthlift.io.frames import paths_among, read_frame
    from depthlift.io.pairing import frame_pairs
    from depthlift.io.writers import check_output
    from depthlift.pipeline.survey import survey
    from depthlift.viewer.pictures import save_picture

    pairs = frame_pairs(photo, depth)
    inputs = paths_among(calibration, *(path for pair in pairs for path in pair))
    for path, suffixes in ((output, (".json",)), (picture, (".png", ".jpg"))):
        if path:
            check_output(path, inputs, suffixes)
    with progress_bar() as progress:
        found = survey(
            read_frame(*pair, None, None, depth_unit, kind, calibration, depth_orientation)
            for pair in progress.track(pairs, description="")
        )
    if output:
        write_calibration(output, found.alignment.calibration)
    if picture:
        save_picture(picture, found.picture)
    print(f"{len(pairs)} frame{'s' * (len(pairs) > 1)}: {found.alignment}")
