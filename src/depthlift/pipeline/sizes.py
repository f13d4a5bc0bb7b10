"""Which sizes of photo, depth and output go together."""

import numpy as np

from depthlift.core.errors import InputError
from depthlift.core.frame import Frame
from depthlift.core.options import MAX_RATIO, OutputFrame
from depthlift.core.resample import Size, same_shape, scaled, size_of
from depthlift.io.images import check_size


def check_views(frame: Frame) -> None:
    """Without a calibration of both cameras, photo and depth must show one view."""
    if frame.calibration.depth:
        return
    photo, depth = size_of(frame.photo), size_of(frame.depth)
    sizes = f"the photo is {_text(photo)} and the depth map {_text(depth)}"
    if max(photo) < max(depth):
        raise InputError(f"{sizes}, which is larger: are they swapped? The photo comes first")
    if not same_shape(photo, depth):
        turned = same_shape(photo, (depth[1], depth[0]))
        advice = "turn one of them" if turned else "give --calibration, or crop them to one view"
        raise InputError(f"{sizes}, so their aspect ratios differ: {advice}")


def output_size(frame: Frame, view: OutputFrame, asked: Size | None, grid: Size) -> Size:
    """`grid` is the size of the coarse depth in the chosen view."""
    size = size_of(frame.photo)
    if view == "depth" and frame.calibration.depth:
        size = scaled(grid, max(1, size[0] / grid[0]))
    if asked is not None:
        if np.shape(asked) != (2,) or np.asarray(asked).dtype.kind not in "iu":
            raise InputError(f"size must be (width, height) in whole pixels, not {asked!r}")
        natural, size = size, (int(asked[0]), int(asked[1]))
        check_size(*size, "the size asked for")
        if not same_shape(size, natural):
            raise InputError(f"a size of {_text(size)} would stretch a result of {_text(natural)}")
    if not 1 <= max(size) / max(grid) <= MAX_RATIO:
        raise InputError(
            f"an output of {_text(size)} from depth of {_text(grid)} is outside the ratios "
            f"1 to {MAX_RATIO}: ask for another --size"
        )
    return size


def _text(size: Size) -> str:
    return f"{size[0]}x{size[1]}"
