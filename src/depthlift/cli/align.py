"""`depthlift align`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from depthlift.core.errors import InputError
from depthlift.core.options import ReadOptions

SURVEYED_FRAMES = 30


def align(
    source: Path,
    depth: Path | None = None,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    picture: Path | None = None,
    calibration: Path | None = None,
    options: Annotated[ReadOptions, Parameter(name="*")] = ReadOptions(),  # noqa: B008
) -> None:
    """Measure how far depth and photo are out of line, in one frame or pooled over a capture.

    Args:
        source: A photo; a capture, as a folder, a ZIP or a recording; or a folder or quoted
            pattern of photos.
        depth: The depth map, or a folder or quoted pattern of them.
        output: A .json file for the corrected calibration, which --calibration takes.
        picture: A .png or .jpg of the depth's edges on the photo, before and after.
        calibration: The calibration to start from.
    """
    from depthlift.io.calibrations.files import write_calibration
    from depthlift.io.captures.capture import Capture
    from depthlift.io.writers import write_photo
    from depthlift.pipeline.survey import survey

    _check_outputs(output, picture, source, depth, calibration)
    with Capture(source, depth, calibration, options) as capture:
        found = survey(capture.sample(SURVEYED_FRAMES), refuses=False)
    if found is None:
        raise InputError(
            "the photo's edges cannot be matched with the depth's: "
            "use a well-lit view of objects at several distances"
        )
    if output:
        write_calibration(output, found.alignment.calibration)
    if picture:
        write_photo(picture, found.picture())
    print(found.alignment)


def _check_outputs(output: Path | None, picture: Path | None, *sources: Path | None) -> None:
    from depthlift.io.pairing import files_under
    from depthlift.io.writers import PICTURE_SUFFIXES, check_output

    inputs = [file for source in sources if source for file in files_under(source)]
    for path, suffixes in ((output, (".json",)), (picture, PICTURE_SUFFIXES)):
        if path:
            check_output(path, inputs, suffixes)
