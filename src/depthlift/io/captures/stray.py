"""Stray Scanner: rgb.mp4, depth/N.png or .npy, confidence/, odometry.csv, camera_matrix.csv."""

from pathlib import Path

from depthlift.core.camera import Calibration, Camera
from depthlift.core.resample import size_of
from depthlift.io.contents import (
    MILLIMETRE,
    Contents,
    existing,
    pinhole,
    shots_of,
)
from depthlift.io.poses import from_quaternion
from depthlift.io.shots import Shot
from depthlift.io.tables import read_numbers, read_rows
from depthlift.io.video import Video

LENS = ("fx", "fy", "cx", "cy")


def open_stray(root: Path) -> Contents | None:
    if not ((root / "rgb.mp4").exists() and (root / "odometry.csv").exists()):
        return None
    rows = {int(row["frame"]): row for row in read_rows(root / "odometry.csv", "frame")}
    video = Video(root / "rgb.mp4")

    def shot(depth: Path) -> Shot:
        number = int(depth.stem)
        if number not in rows:
            raise ValueError("odometry.csv has no row for it")
        photo, row = video.frame(number), rows[number]
        if "fx" in row:
            camera = pinhole(size_of(photo), *(float(row[name]) for name in LENS))
        else:
            camera = Camera.from_matrix(size_of(photo), read_numbers(root / "camera_matrix.csv"))
        return Shot(
            photo,
            depth,
            confidence=existing(root / "confidence" / f"{depth.stem}.png"),
            cameras=Calibration(photo=camera),
            pose=from_quaternion([row[axis] for axis in "xyz"], [row[f"q{a}"] for a in "xyzw"]),
            time=float(row["timestamp"]) if "timestamp" in row else None,
            depth_unit=MILLIMETRE,
        )

    depths = list(root.glob("depth/*.png")) or root.glob("depth/*.npy")
    return Contents("Stray Scanner", shots_of(depths, shot))
