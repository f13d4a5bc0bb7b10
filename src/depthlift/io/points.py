"""Point clouds as depth: reading them, and projecting them into the photo."""

from pathlib import Path

import cv2
import numpy as np

from depthlift.core.camera import Calibration
from depthlift.core.errors import InputError, needs_extra
from depthlift.core.geometry import transform, z_buffer
from depthlift.core.resample import Size, same_shape

MAX_BYTES = 500_000_000
MAX_COLUMNS = 9
MOST_BEHIND = 0.3
# A point is hidden if on all four sides, within this many spacings, one lies this much nearer.
HIDING_REACH, HIDING_SHARE = 1.6, 0.8


def read_cloud(path: Path) -> np.ndarray:
    """(N, 3), from a PLY or a PCD."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES // 10**6} MB")
    with needs_extra("formats", "reading point clouds"):
        import pypcd4
        import trimesh
    with path.open("rb") as file:
        if path.suffix.lower() == ".pcd":
            return pypcd4.PointCloud.from_fileobj(file).numpy(("x", "y", "z")).astype(np.float32)
        return np.asarray(
            trimesh.exchange.ply.load_ply(file, skip_materials=True)["vertices"], np.float32
        )


def is_cloud(array: np.ndarray, photo: Size) -> bool:
    """A row for each point is far taller than any image."""
    if array.ndim != 2 or array.dtype.kind not in "if":
        return False
    count, columns = array.shape
    tall = 3 <= columns <= MAX_COLUMNS and count > 4 * columns
    return tall and (count > photo[1] or not same_shape((columns, count), photo))


def projected(points: np.ndarray, calibration: Calibration, metres: float) -> np.ndarray:
    """A map of the photo camera's size, with 0 where it sees no point. `metres` is per unit."""
    camera = calibration.photo
    if camera is None:
        raise InputError("a point cloud needs the photo's intrinsics: give `calibration`")
    pose = (
        calibration.depth_to_photo
        if calibration.lidar is None
        else np.array(calibration.lidar, float)
    )
    pose[:3, 3] /= metres
    places = points[np.isfinite(points[:, :3]).all(1), :3].astype(np.float32)
    places = places[places.any(1)]
    in_cameras_axes = calibration.lidar is None and not calibration.two_cameras
    if in_cameras_axes and (places[:, 2] < 0).sum() > MOST_BEHIND * len(places):
        raise InputError(
            "many of these points lie behind the camera, so they are not in its axes: "
            "`calibration` must hold the transform from the LiDAR to the camera"
        )
    nearest = z_buffer(camera, transform(pose, places))
    if np.isinf(nearest).all():
        raise InputError("by this `calibration`, none of the points falls within the photo")
    return np.where(np.isfinite(nearest) & ~_hidden(nearest), nearest, 0)


def _hidden(nearest: np.ndarray) -> np.ndarray:
    """What the scanner saw, but the camera sees something in front of."""
    rows, columns = np.nonzero(np.isfinite(nearest))
    spacing = np.sqrt((np.ptp(rows) + 1) * (np.ptp(columns) + 1) / len(rows))
    reach = int(np.clip(HIDING_REACH * spacing, 2, max(2, max(nearest.shape) / 60)))
    quarter = np.ones((reach + 1, reach + 1), np.uint8)
    sides = (cv2.erode(nearest, quarter, anchor=(x, y)) for x in (0, reach) for y in (0, reach))
    return np.maximum.reduce(list(sides)) < HIDING_SHARE * nearest
