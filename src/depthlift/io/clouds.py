"""Coloured point clouds with normals: from a depth map, merged over a capture, and as PLY."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.geometry import transform, unproject
from depthlift.io.atomic import atomic_write

POINT = np.dtype([("place", "<f4", 3), ("normal", "<f4", 3), ("colour", "u1", 3)])
# A surface seen closer than this to edge-on is the smear between two surfaces.
MIN_FACING = np.sin(np.radians(6))
# Normals span about this share of the image, so that millimetre steps do not tilt them.
NORMAL_SPAN = 1 / 600


def points_of(metres: np.ndarray, photo: np.ndarray, camera: Camera, along_ray: bool) -> np.ndarray:
    """A point for each pixel that is neither a hole nor flying, in the camera's axes."""
    depth = np.where(metres > 0, metres, np.nan)
    places = np.moveaxis(unproject(camera, depth, along_ray=along_ray), 2, 0).copy()
    span = max(1, round(max(camera.size) * NORMAL_SPAN))
    normals = np.cross(_tangent(places.mT, span).mT, _tangent(places, span), axis=0)
    with np.errstate(invalid="ignore"):
        normals /= np.linalg.norm(normals, axis=0)
    kept = -(normals * places).sum(0) / np.linalg.norm(places, axis=0) > MIN_FACING
    points = np.empty(kept.sum(), POINT)
    points["place"], points["normal"] = places[:, kept].T, normals[:, kept].T
    points["colour"] = photo[kept]
    return points


def moved(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    found = points.copy()
    found["place"] = transform(pose, points["place"])
    found["normal"] = transform(pose * (1, 1, 1, 0), points["normal"])
    return found


def merge(clouds: Iterable[tuple[np.ndarray, np.ndarray]], voxel: float) -> np.ndarray:
    """Clouds with their poses to one cloud, which keeps the first point seen in each voxel."""
    parts, taken = [np.empty(0, POINT)], np.empty(0, np.int64)
    for points, pose in clouds:
        places = transform(pose, points["place"].astype(float))
        cells = np.floor(places / voxel).astype(np.int64) @ [1, 2**21, 2**42]
        cells, first = np.unique(cells, return_index=True)
        new = ~np.isin(cells, taken, assume_unique=True)
        parts.append(moved(points[first[new]], pose))
        taken = np.concatenate([taken, cells[new]])
    return np.concatenate(parts)


def write_ply(path: Path, points: np.ndarray) -> None:
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(points)}",
        *(f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")),
        *(f"property uchar {name}" for name in ("red", "green", "blue")),
        "end_header\n",
    ]
    with atomic_write(path) as partial, partial.open("wb") as file:
        file.write("\n".join(header).encode())
        file.write(points.data)


def _tangent(places: np.ndarray, span: int) -> np.ndarray:
    """Along each row of (3, H, W), on the side that is the same surface: the shorter step."""
    padded = np.pad(places, ((0, 0), (0, 0), (span, span)), constant_values=np.nan)
    behind, ahead = places - padded[..., : -2 * span], padded[..., 2 * span :] - places
    return np.where((np.abs(behind[2]) < np.abs(ahead[2])) | np.isnan(ahead[2]), behind, ahead)
