"""7-Scenes: frame-N.color.png or .jpg, .depth.png and .pose.txt. Only the depth is calibrated."""

from pathlib import Path

from depthlift.core.camera import Calibration, Camera
from depthlift.io.contents import MILLIMETRE, Contents, existing, shots_of
from depthlift.io.images import image_size
from depthlift.io.poses import from_rows
from depthlift.io.shots import Shot
from depthlift.io.tables import read_numbers

INTRINSICS = "camera-intrinsics.txt"
DEFAULT_MATRIX = (585, 0, 320, 0, 585, 240, 0, 0, 1)


def open_seven_scenes(root: Path) -> Contents | None:
    if not any(root.glob("frame-*.pose.txt")):
        return None
    photos = {path.name.split(".")[0]: path for path in root.glob("frame-*.color.*")}
    depths = {path.name.split(".")[0]: path for path in root.glob("frame-*.depth.png")}
    # 3DMatch keeps one for all of a scene's sequences.
    matrix = existing(root / INTRINSICS) or existing(root.resolve().parent / INTRINSICS)

    def shot(name: str) -> Shot:
        depth = root / f"{name}.depth.png"
        numbers = read_numbers(matrix) if matrix else DEFAULT_MATRIX
        return Shot(
            photos.get(name) or min(photos.values()),
            depth,
            cameras=Calibration(depth=Camera.from_matrix(image_size(depth), numbers)),
            pose=from_rows(read_numbers(root / f"{name}.pose.txt")),
            depth_unit=MILLIMETRE,
        )

    shots = shots_of(map(Path, photos | depths), lambda name: shot(name.stem))
    return Contents("7-Scenes", shots, depths.keys() - photos)
