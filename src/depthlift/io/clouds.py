"""Coloured point clouds with normals: from a depth map, merged over a capture, and as PLY."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.geometry import transform, unproject
from depthlift.io.atomic import atomic_write

POINT = np.dtype([("place", "<f4", 3), ("normal", "<f4", 3), ("colour", "u1", 3)])
# A surface seen closer than this to edge-on is the smear between two surfaces.
MIN_FACING = np.sin(np.radians(6))
# Normals span about this share of the image, so that millimetre steps do not tilt them.
NORMAL_SPAN = 1 / 600
# A merge remembers its voxels in blocks of 2 to this power a side.
BLOCK_BITS = 6
COUNT_DIGITS = 12


class Surface(NamedTuple):
    """Places and unit normals (3, H, W), and where a pixel is neither a hole nor flying."""

    places: np.ndarray
    normals: np.ndarray
    solid: np.ndarray


def points_of(metres: np.ndarray, photo: np.ndarray, camera: Camera, along_ray: bool) -> np.ndarray:
    """A point for each pixel that is neither a hole nor flying, in the camera's axes."""
    places, normals, kept = surface_of(metres, camera, along_ray)
    points = np.empty(kept.sum(), POINT)
    points["place"], points["normal"] = places[:, kept].T, normals[:, kept].T
    points["colour"] = photo[kept]
    return points


def surface_of(depth: np.ndarray, camera: Camera, along_ray: bool = False) -> Surface:
    depth = np.where(depth > 0, depth, np.nan)
    places = np.moveaxis(unproject(camera, depth, along_ray=along_ray), 2, 0).copy()
    span = max(1, round(max(camera.size) * NORMAL_SPAN))
    normals = np.cross(_tangent(places.mT, span).mT, _tangent(places, span), axis=0)
    with np.errstate(invalid="ignore"):
        normals /= np.linalg.norm(normals, axis=0)
    facing = -(normals * places).sum(0) / np.linalg.norm(places, axis=0)
    return Surface(places, normals, facing > MIN_FACING)


def normal_map(depth: np.ndarray, camera: Camera) -> np.ndarray:
    """uint8 (H, W, 3): x, y and z from -1 to 1 as 0 to 255. Holes and flying pixels are black."""
    _, normals, kept = surface_of(depth, camera)
    return np.moveaxis(np.where(kept, 127.5 * normals + 128, 0), 0, 2).astype(np.uint8)


def moved(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    found = points.copy()
    found["place"] = transform(pose, points["place"])
    found["normal"] = transform(pose * (1, 1, 1, 0), points["normal"])
    return found


def merge(clouds: Iterable[tuple[np.ndarray, np.ndarray]], voxel: float) -> Iterator[np.ndarray]:
    """Of each cloud, moved by its pose, one point for each voxel that none before it has filled."""
    taken: dict[int, np.ndarray] = {}
    for points, pose in clouds:
        cells = np.floor(transform(pose, points["place"].astype(float)) / voxel).astype(np.int64)
        blocks = (cells >> BLOCK_BITS) @ [1, 2**15, 2**30]
        within = (cells % 2**BLOCK_BITS) @ 2 ** (BLOCK_BITS * np.arange(3))
        keys, first = np.unique((blocks << 3 * BLOCK_BITS) + within, return_index=True)
        names, starts = np.unique(blocks[first], return_index=True)
        new = np.ones(len(keys), bool)
        for name, part in zip(
            names.tolist(), np.split(np.arange(len(keys)), starts[1:]), strict=False
        ):
            own, held = within[first[part]].astype(np.int32), taken.get(name, np.empty(0, np.int32))
            new[part] = ~np.isin(own, held, kind="table")
            taken[name] = np.r_[held, own[new[part]]]
        yield moved(points[first[new]], pose)


def write_ply(path: Path, parts: Iterable[np.ndarray]) -> int:
    """Returns the number of points."""
    with atomic_write(path) as partial, partial.open("wb") as file:
        return stream_ply(file, parts)


def stream_ply(file: BinaryIO, parts: Iterable[np.ndarray]) -> int:
    file.write(_ply_header(0))
    count = sum(file.write(part.data) // POINT.itemsize for part in parts)
    file.seek(0)
    file.write(_ply_header(count))
    return count


def _ply_header(count: int) -> bytes:
    """A comment gives it the same length for any count."""
    lines = [
        "ply",
        "format binary_little_endian 1.0",
        "comment metres" + "." * (COUNT_DIGITS - len(str(count))),
        f"element vertex {count}",
        *(f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")),
        *(f"property uchar {name}" for name in ("red", "green", "blue")),
        "end_header\n",
    ]
    return "\n".join(lines).encode()


def _tangent(places: np.ndarray, span: int) -> np.ndarray:
    """Along each row of (3, H, W), on the side that is the same surface: the shorter step."""
    padded = np.pad(places, ((0, 0), (0, 0), (span, span)), constant_values=np.nan)
    behind, ahead = places - padded[..., : -2 * span], padded[..., 2 * span :] - places
    return np.where((np.abs(behind[2]) < np.abs(ahead[2])) | np.isnan(ahead[2]), behind, ahead)
