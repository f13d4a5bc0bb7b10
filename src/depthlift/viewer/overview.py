"""What the page shows of a whole scan: its points and cameras, stood upright."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.geometry import transform

# A camera is drawn this deep, as a share of the points' median distance from their centre.
CAMERA_SHARE = 0.1
# Most apps level their world. An axis is taken for down from this cosine with the cameras' own.
LEVEL_FROM = 0.75


class Overview(NamedTuple):
    """Places (N, 3) with y down, their colours, and the usual gap between them. Each named camera
    is five points: its place, and its view's corners."""

    places: np.ndarray
    colours: np.ndarray
    gap: float
    cameras: dict[str, list[list[float]]]


def overview_of(
    places: np.ndarray, colours: np.ndarray, cameras: Mapping[str, tuple[Camera, np.ndarray]]
) -> Overview:
    from scipy.spatial import KDTree

    to_upright = _to_upright(np.array([pose for _, pose in cameras.values()]))
    places = transform(to_upright, places)
    depth = CAMERA_SHARE * np.median(np.linalg.norm(places - np.median(places, 0), axis=1))
    corners = {
        name: transform(to_upright @ pose, depth * _pyramid(camera)).round(4).tolist()
        for name, (camera, pose) in cameras.items()
    }
    gaps, _ = KDTree(places).query(places[:: len(places) // 1000 + 1], [8])
    return Overview(places, colours, float(np.percentile(gaps.clip(max=depth), 70)), corners)


def _to_upright(poses: np.ndarray) -> np.ndarray:
    """From the world to level axes at the first camera."""
    down = poses[:, :3, 1].sum(0) + 1e-6 * poses[0, :3, 1]
    down /= np.linalg.norm(down)
    if np.abs(down).max() > LEVEL_FROM:
        down = np.sign(down) * np.eye(3)[np.abs(down).argmax()]
    ahead = np.cross(poses[0, :3, 0] + 1e-6 * poses[0, :3, 2], down)
    ahead /= np.linalg.norm(ahead)
    upright = poses[0].copy()
    upright[:3, :3] = np.c_[np.cross(down, ahead), down, ahead]
    return np.linalg.inv(upright)


def _pyramid(camera: Camera) -> np.ndarray:
    rays = camera.rays(np.array([0, camera.width, complex(*camera.size), 1j * camera.height]))
    return np.vstack([np.zeros(3), np.c_[rays.real, rays.imag, np.ones(4)]])
