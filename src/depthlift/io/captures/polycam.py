"""Polycam's raw export: keyframes/{images, cameras, depth, confidence}, and corrected_* if any."""

from pathlib import Path

from depthlift.core.camera import Calibration
from depthlift.io.contents import MILLIMETRE, Contents, existing, pinhole, shots_of
from depthlift.io.poses import from_rows
from depthlift.io.shots import Shot
from depthlift.io.tables import read_json


def open_polycam(root: Path) -> Contents | None:
    keyframes = existing(root / "keyframes") or root
    if not (any(keyframes.glob("*cameras/*.json")) and (keyframes / "depth").is_dir()):
        return None
    return Contents("Polycam", shots_of(keyframes.glob("depth/*.png"), _shot))


def _shot(depth: Path) -> Shot:
    """The depth is registered to the uncorrected photo; the corrected pose is the better one."""
    keyframes, name = depth.parents[1], depth.stem
    raw, corrected = (keyframes / f"{c}cameras" / f"{name}.json" for c in ("", "corrected_"))
    photo = existing(keyframes / "images" / f"{name}.jpg")
    lens = read_json(raw if photo and raw.exists() else existing(corrected) or raw)
    placed = read_json(existing(corrected) or raw)
    size = lens["width"], lens["height"]
    return Shot(
        photo or keyframes / "corrected_images" / f"{name}.jpg",
        depth,
        confidence=existing(keyframes / "confidence" / depth.name),
        cameras=Calibration(photo=pinhole(size, *(lens[k] for k in ("fx", "fy", "cx", "cy")))),
        pose=from_rows([placed[f"t_{row}{column}"] for row in "012" for column in "0123"], True),
        time=int(name) / 1e6 if name.isdigit() else None,
        depth_unit=MILLIMETRE,
    )
