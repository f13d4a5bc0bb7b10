"""One camera's intrinsics as named numbers, the way RealSense, nerfstudio and people write them."""

from typing import Any

from depthlift.core.resample import Size
from depthlift.io.calibrations.lenses import lens
from depthlift.io.calibrations.sizes import assumed_size

SIZE_NAMES = (("width", "height"), ("w", "h"), ("xres", "yres"), ("image_width", "image_height"))
COEFFICIENT_LISTS = ("coeffs", "distortion", "dist", "d", "dist_coeffs", "distortion_coefficients")
MODEL_NAMES = ("model", "distortion_model", "camera_model")


def named_camera(document: dict[str, Any], size: Size) -> dict[str, Any]:
    """A `Camera`'s fields. `size` stands in where there is none."""
    facts = {str(key).lower(): value for key, value in document.items()}
    cx, cy = (facts[f"pp{axis}" if f"pp{axis}" in facts else f"c{axis}"] for axis in "xy")
    sizes = ((facts[width], facts[height]) for width, height in SIZE_NAMES if width in facts)
    width, height = next(sizes, None) or assumed_size(size, cx, cy)
    camera = {"width": width, "height": height, "fx": facts["fx"], "fy": facts["fy"]}
    return camera | {"cx": cx, "cy": cy} | _lens(facts)


def _lens(facts: dict[str, Any]) -> dict[str, Any]:
    model = next((facts[name] for name in MODEL_NAMES if name in facts), None)
    if listed := [facts[name] for name in COEFFICIENT_LISTS if name in facts]:
        return lens(model, listed[0])
    if lens(model, ()).get("fisheye"):
        return lens(model, [facts.get(name, 0) for name in ("k1", "k2", "k3", "k4")])
    if model is None and facts.get("k4") and not facts.keys() & {"p1", "p2", "k5", "k6"}:
        raise ValueError('k1 to k4 alone may be a fisheye\'s: add "model": "fisheye" or "opencv"')
    numbers = [facts.get(name, 0) for name in ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")]
    return lens(model, numbers if any(numbers) else ())
