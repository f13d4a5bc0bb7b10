"""Record3D's .r3d: metadata, and rgbd/N.jpg with N.depth and N.conf packed by LZFSE."""

import json
from pathlib import Path

import numpy as np

from depthlift.core.camera import Calibration, Camera
from depthlift.core.errors import needs_extra
from depthlift.io.captures.contents import Contents, pinhole, shots_of
from depthlift.io.frames import Shot
from depthlift.io.poses import from_quaternion


def open_record3d(root: Path) -> Contents | None:
    if not ((root / "metadata").is_file() and (root / "rgbd").is_dir()):
        return None
    with needs_extra("formats", "reading Record3D's depth"):
        import lzfse
    facts = json.loads((root / "metadata").read_bytes())
    size = facts["w"], facts["h"]

    def unpack(path: Path, dtype: str) -> np.ndarray:
        values = np.frombuffer(lzfse.decompress(path.read_bytes()), dtype)
        return values.reshape(facts["dh"], facts["dw"])

    def shot(photo: Path) -> Shot:
        number, confidence = int(photo.stem), photo.with_suffix(".conf")
        if lenses := facts.get("perFrameIntrinsicCoeffs"):
            camera = pinhole(size, *lenses[number])
        else:
            camera = Camera.from_matrix(size, np.reshape(facts["K"], (3, 3)).T)
        poses, times = facts.get("poses"), facts.get("frameTimestamps")
        return Shot(
            photo,
            unpack(photo.with_suffix(".depth"), "<f4"),
            confidence=unpack(confidence, "u1") if confidence.exists() else None,
            cameras=Calibration(photo=camera),
            pose=from_quaternion(poses[number][4:], poses[number][:4], True) if poses else None,
            time=float(times[number]) if times else None,
            depth_unit=1.0,
        )

    return Contents("Record3D", shots_of(root.glob("rgbd/*.jpg"), shot))
