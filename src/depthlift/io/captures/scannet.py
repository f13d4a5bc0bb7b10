"""ScanNet's export: color/N.jpg, depth/N.png, pose/N.txt, and 4x4 matrices in intrinsic/."""

from pathlib import Path

from depthlift.core.camera import Camera
from depthlift.core.resample import Size
from depthlift.io.contents import MILLIMETRE, Contents, existing, rig_of, shots_of
from depthlift.io.images import image_size
from depthlift.io.poses import from_rows
from depthlift.io.shots import Shot
from depthlift.io.tables import read_numbers

SENSOR_SIZES = {"color": (1296, 968), "depth": (640, 480)}


def open_scannet(root: Path) -> Contents | None:
    lenses = existing(root / "intrinsic") or root
    if not ((lenses / "intrinsic_depth.txt").exists() and (root / "color").is_dir()):
        return None

    def shot(photo: Path) -> Shot:
        depth = root / "depth" / f"{photo.stem}.png"
        pose = existing(root / "pose" / f"{photo.stem}.txt")
        cameras = (
            _camera(lenses / f"intrinsic_{role}.txt", image_size(path), SENSOR_SIZES[role])
            for role, path in (("color", photo), ("depth", depth))
        )
        return Shot(
            photo,
            depth,
            cameras=rig_of(next(cameras), next(cameras)),
            pose=from_rows(read_numbers(pose)) if pose else None,
            depth_unit=MILLIMETRE,
        )

    return Contents("ScanNet", shots_of(root.glob("color/*.*"), shot))


def _camera(path: Path, size: Size, sensor: Size) -> Camera:
    """The exporter can shrink the images, but leaves the matrices as they were."""
    matrix = read_numbers(path)[:3, :3]
    x, y = matrix[:2, 2].tolist()
    meant = min(size, sensor, key=lambda sides: abs(x - sides[0] / 2) + abs(y - sides[1] / 2))
    return Camera.from_matrix(meant, matrix).resized(size)
