"""The photo's intrinsics alone, as plain named numbers."""

from typing import Any

from depthlift.core.resample import Size
from depthlift.io.calibrations.sizes import assumed_size

SIZE_NAMES = (("width", "height"), ("w", "h"), ("xres", "yres"))


def from_intrinsics(document: dict[str, Any], photo: Size) -> dict[str, Any]:
    sizes = (
        (document[width], document[height]) for width, height in SIZE_NAMES if width in document
    )
    width, height = next(sizes, None) or assumed_size(photo, document["cx"], document["cy"])
    lens = {name: document[name] for name in ("fx", "fy", "cx", "cy")}
    return {"photo": {"width": width, "height": height, **lens}}
