"""COLMAP's text model, which most splatting trainers read."""

from collections.abc import Sequence

import numpy as np

from depthlift.core.camera import Camera

FILES = tuple(f"sparse/0/{name}.txt" for name in ("cameras", "images", "points3D"))


def text_model(views: Sequence[tuple[str, Camera, np.ndarray]], points: np.ndarray) -> list[bytes]:
    """`FILES`, for each photo's name, camera and pose. The points have no tracks."""
    from scipy.spatial.transform import Rotation

    cameras, images = [], []
    for number, (name, camera, pose) in enumerate(views, 1):
        # COLMAP puts a pixel's centre at a half.
        lens = camera.fx, camera.fy, camera.cx + 0.5, camera.cy + 0.5
        cameras.append(_line(number, "PINHOLE", *camera.size, *lens))
        to_camera = np.linalg.inv(pose)
        x, y, z, w = Rotation.from_matrix(to_camera[:3, :3]).as_quat()
        images.append(_line(number, w, x, y, z, *to_camera[:3, 3], number, name) + "\n")
    rows = zip(points["place"].tolist(), points["colour"].tolist(), strict=True)
    cloud = [
        f"{number} {x:.4f} {y:.4f} {z:.4f} {red} {green} {blue} 0\n"
        for number, ((x, y, z), (red, green, blue)) in enumerate(rows, 1)
    ]
    return ["".join(lines).encode(errors="surrogateescape") for lines in (cameras, images, cloud)]


def _line(*values: object) -> str:
    return " ".join(map(str, values)) + "\n"
