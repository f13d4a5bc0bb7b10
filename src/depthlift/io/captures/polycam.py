"""Polycam's raw export: keyframes/{images, cameras, depth, confidence}, and corrected_* if any."""

import json
from pathlib import Path

from depthlift.core.camera import Calibration
from depthlift.io.captures.contents import MILLIMETRE, Contents, existing, pinhole, shots_of
from depthlift.io.frames import Shot
from depthlift.io.poses import from_rows


def open_polycam(root: Path) -> Contents | None:
    keyframes = existing(root / "keyframes") or root
    if not ((keyframes / "cameras").is_dir() and (keyframes / "depth").is_dir()):
        return None
    return Contents("Polycam", shots_of(keyframes.glob("depth/*.png"), _shot))


def _shot(depth: Path) -> Shot:
    """The depth is registered to the uncorrected photo; the corrected pose is the better one."""
    keyframes, name = depth.parents[1], depth.stem
    camera = keyframes / "cameras" / f"{name}.json"
    lens = json.loads(camera.read_bytes())
    placed = json.loads(
        (existing(keyframes / "corrected_cameras" / camera.name) or camera).read_bytes()
    )
    size = lens["width"], lens["height"]
    return Shot(
        keyframes / "images" / f"{name}.jpg",
        depth,
        confidence=existing(keyframes / "confidence" / depth.name),
        cameras=Calibration(photo=pinhole(size, *(lens[k] for k in ("fx", "fy", "cx", "cy")))),
        pose=from_rows([placed[f"t_{row}{column}"] for row in "012" for column in "0123"], True),
        time=int(name) / 1e6 if name.isdigit() else None,
        depth_unit=MILLIMETRE,
    )
