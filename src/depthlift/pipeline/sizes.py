"""The size of a result."""

import numpy as np

from depthlift.core.errors import InputError
from depthlift.core.frame import Frame
from depthlift.core.options import Options
from depthlift.core.resample import Size, same_shape, scaled, size_of
from depthlift.io.images import check_size


def output_size(frame: Frame, options: Options, grid: Size) -> Size:
    """`grid` is the size of the coarse depth in the chosen view."""
    size, asked = size_of(frame.guide), options.size
    if options.frame == "depth" and frame.calibration.two_cameras:
        size = scaled(grid, max(1, size[0] / grid[0]))
    if asked is not None:
        if np.shape(asked) != (2,) or np.asarray(asked).dtype.kind not in "iu":
            raise InputError(f"`size` must be (width, height) in whole pixels, not {asked!r}")
        natural, size = size, (int(asked[0]), int(asked[1]))
        check_size(*size, "the size asked for")
        if not same_shape(size, natural):
            raise InputError(f"a size of {_text(size)} would stretch a result of {_text(natural)}")
    return size


def _text(size: Size) -> str:
    return f"{size[0]}x{size[1]}"
