"""A transforms.json whose frames have depth: nerfstudio's, Instant NGP's, or our own output's."""

import math
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from depthlift.core.camera import Calibration
from depthlift.io.calibrations.files import from_fields
from depthlift.io.calibrations.intrinsics import named_camera
from depthlift.io.captures.archives import with_small_suffix
from depthlift.io.contents import MILLIMETRE, Contents, existing
from depthlift.io.images import image_size
from depthlift.io.poses import from_rows
from depthlift.io.shots import Shot
from depthlift.io.tables import read_json

DEPTH_KEYS = ("depth_file_path", "depth_path")
UNIT_KEYS = ("depth_unit_scale_factor", "integer_depth_scale")


def open_nerfstudio(root: Path) -> Contents | None:
    if not (root / "transforms.json").exists():
        return None
    shared = read_json(root / "transforms.json")
    entries = shared.pop("frames", [])
    with_depth = [entry for entry in entries if _first(entry, DEPTH_KEYS)]
    if not with_depth:
        return None

    def shot(entry: dict[str, Any]) -> Shot:
        facts = shared | entry
        photo, depth = _file(root, facts["file_path"]), _file(root, _first(facts, DEPTH_KEYS))
        is_png = depth.suffix.lower() == ".png"
        return Shot(
            photo,
            depth,
            cameras=_cameras(facts, photo),
            pose=from_rows(facts["transform_matrix"], arkit=True),
            depth_unit=float(_first(facts, UNIT_KEYS) or is_png * MILLIMETRE) or None,
        )

    shots = {_file(root, e["file_path"]).stem: partial(shot, e) for e in with_depth}
    if len(shots) < len(with_depth):
        raise ValueError("two photos differ only in their folder, and would share a result")
    lacking = len(entries) - len(with_depth)
    notes = [f"{lacking} of {len(entries)} photos have no depth map"] if lacking else []
    return Contents("nerfstudio", dict(shots), notes=notes)


def _first(facts: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next(filter(None, map(facts.get, keys)), None)


def _file(root: Path, name: str) -> Path:
    """Blender's sets leave the suffix out."""
    path = PurePosixPath(name.replace("\\", "/"))
    return existing(root / path) or root / with_small_suffix(
        path.with_suffix(path.suffix or ".png")
    )


def _cameras(facts: dict[str, Any], photo: Path) -> Calibration:
    width, height = (facts["w"], facts["h"]) if "w" in facts else image_size(photo)
    fx = facts.get("fl_x") or width / 2 / math.tan(facts["camera_angle_x"] / 2)
    model = "fisheye" if facts.get("is_fisheye") else facts.get("camera_model", "OPENCV")
    if facts.get("k4") and "fisheye" not in model.lower():
        raise ValueError("its k4, a fourth radial term, is not supported")
    # These files put a pixel's centre at a half.
    centre = {"cx": facts.get("cx", width / 2) - 0.5, "cy": facts.get("cy", height / 2) - 0.5}
    lens = {"w": width, "h": height, "fx": fx, "fy": facts.get("fl_y", fx), "model": model}
    return from_fields({"photo": named_camera(facts | lens | centre, (width, height))})
