"""The photo's intrinsics alone, as plain named numbers."""

from typing import Any

from depthlift.core.resample import Size

SIZE_NAMES = (("width", "height"), ("w", "h"), ("xres", "yres"))


def from_intrinsics(document: dict[str, Any], photo: Size) -> dict[str, Any]:
    sizes = (
        (document[width], document[height]) for width, height in SIZE_NAMES if width in document
    )
    width, height = next(sizes, photo)
    lens = {name: document[name] for name in ("fx", "fy", "cx", "cy")}
    return {"photo": {"width": width, "height": height, **lens}}
