"""7-Scenes: frame-N.color.png or .jpg, .depth.png and .pose.txt. Only the depth is calibrated."""

from functools import partial
from pathlib import Path

from depthlift.core.camera import Calibration
from depthlift.io.captures.capture import MILLIMETRE, Capture, existing, from_matrix
from depthlift.io.captures.poses import from_rows
from depthlift.io.frames import Shot
from depthlift.io.images import image_size
from depthlift.io.pairing import in_order
from depthlift.io.tables import read_numbers

DEFAULT_MATRIX = (585, 0, 320, 0, 585, 240, 0, 0, 1)


def open_seven_scenes(root: Path) -> Capture | None:
    if not any(root.glob("frame-*.pose.txt")):
        return None
    photos = {path.name.split(".")[0]: path for path in in_order(root.glob("frame-*.color.*"))}
    return Capture("7-Scenes", {name: partial(_shot, name, path) for name, path in photos.items()})


def _shot(name: str, photo: Path) -> Shot:
    depth = photo.with_name(f"{name}.depth.png")
    matrix = existing(photo.with_name("camera-intrinsics.txt"))
    camera = from_matrix(image_size(depth), read_numbers(matrix) if matrix else DEFAULT_MATRIX)
    pose = from_rows(read_numbers(photo.with_name(f"{name}.pose.txt")))
    return Shot(photo, depth, None, None, Calibration(depth=camera), pose, MILLIMETRE)
