"""Record3D's .r3d, with metadata and rgbd/N.jpg, .depth and .conf; and its EXR export."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from depthlift.core.camera import Calibration, Camera
from depthlift.core.errors import needs_extra
from depthlift.core.resample import Size
from depthlift.io.contents import Contents, existing, pinhole, shots_of
from depthlift.io.poses import from_quaternion
from depthlift.io.shots import Shot
from depthlift.io.tables import read_json


def open_record3d(root: Path) -> Contents | None:
    packed = (root / "metadata").is_file() and (root / "rgbd").is_dir()
    if not (packed or ((root / "metadata.json").is_file() and any(root.glob("depth/*.exr")))):
        return None
    facts = read_json(root / ("metadata" if packed else "metadata.json"))
    if not packed and not facts.keys() >= {"K", "w", "h"}:
        return None
    size, poses, times = (facts["w"], facts["h"]), facts.get("poses"), facts.get("frameTimestamps")
    # The front camera is not tracked, and repeats one pose throughout.
    untracked = bool(poses) and len(poses) > 1 and all(pose == poses[0] for pose in poses)

    def shot(photo: Path) -> Shot:
        number = int(photo.stem)
        depth: Path | np.ndarray = root / "depth" / f"{photo.stem}.exr"
        confidence: Path | np.ndarray | None = existing(root / "confidence" / f"{photo.stem}.png")
        if packed:
            depth = _unpack(photo.with_suffix(".depth"), "<f4", facts)
            confidence = (
                _unpack(path, "u1", facts)
                if (path := existing(photo.with_suffix(".conf")))
                else None
            )
        pose = poses[number] if poses and not untracked else None
        return Shot(
            photo,
            depth,
            confidence=confidence,
            cameras=Calibration(photo=_camera(facts, size, number)),
            pose=from_quaternion(pose[4:], pose[:4], arkit=True) if pose else None,
            time=float(times[number]) if times else None,
            depth_unit=1.0,
        )

    photos = root.glob("rgbd/*.jpg" if packed else "rgb/*.jpg")
    notes = ["its poses are all alike, so the camera was not tracked"] if untracked else []
    return Contents("Record3D", shots_of(photos, shot), notes=notes)


def _camera(facts: dict[str, Any], size: Size, number: int) -> Camera:
    if lenses := facts.get("perFrameIntrinsicCoeffs"):
        return pinhole(size, *lenses[number])
    return Camera.from_matrix(size, np.reshape(facts["K"], (3, 3)).T)


def _unpack(path: Path, number_type: str, facts: dict[str, Any]) -> np.ndarray:
    """Older files do not state the depth's size, but it has the photo's shape."""
    with needs_extra("formats", "reading Record3D's depth"):
        import lzfse
    values = np.frombuffer(lzfse.decompress(path.read_bytes()), number_type)
    height = facts.get("dh") or round(math.sqrt(len(values) * facts["h"] / facts["w"]))
    return values.reshape(height, facts.get("dw") or -1)
