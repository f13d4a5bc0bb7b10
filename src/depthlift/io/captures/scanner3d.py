"""3d Scanner App: frame_N.jpg and .json, depth_N.png, conf_N.png. Not every frame has a photo."""

import json
from pathlib import Path

from depthlift.core.camera import Calibration
from depthlift.io.captures.capture import MILLIMETRE, Capture, existing, from_matrix, shots_of
from depthlift.io.captures.poses import from_rows
from depthlift.io.frames import Shot
from depthlift.io.images import image_size


def open_scanner3d(root: Path) -> Capture | None:
    if not (any(root.glob("frame_*.json")) and any(root.glob("depth_*.png"))):
        return None
    return Capture("3d Scanner App", shots_of(root.glob("frame_*.jpg"), _shot))


def _shot(photo: Path) -> Shot:
    number = photo.stem.removeprefix("frame_")
    facts = json.loads(photo.with_suffix(".json").read_bytes())
    return Shot(
        photo,
        photo.with_name(f"depth_{number}.png"),
        confidence=existing(photo.with_name(f"conf_{number}.png")),
        calibration=Calibration(photo=from_matrix(image_size(photo), facts["intrinsics"])),
        pose=from_rows(facts["cameraPoseARFrame"], arkit=True),
        depth_unit=MILLIMETRE,
    )
