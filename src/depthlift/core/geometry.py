"""From pixels to points, between cameras, and back to pixels.

Pixels are complex, column + i * row. Points are (..., 3), with x right, y down and z ahead. A pose
(4, 4) leads from one set of axes to another. With `along_ray`, a depth is the distance to the
camera and not z.
"""

from functools import lru_cache

import cv2
import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.resample import as_complex, as_pairs, pixel_grid, sample

# What lies behind the camera is put this far off to the side, in units of the focal length.
OUT_OF_VIEW = 1000


def unproject(
    camera: Camera, depth: np.ndarray, pixels: np.ndarray | None = None, along_ray: bool = False
) -> np.ndarray:
    """The points at `depth` behind a 2D array of `pixels`, or behind all of the camera's."""
    rays = as_pairs(_all_rays(camera))
    if pixels is not None:
        rays = sample(rays, pixels, border=cv2.BORDER_REPLICATE)
    x, y, z = rays[..., 0], rays[..., 1], depth.astype(np.float32, copy=False)
    if along_ray:
        z = z / np.sqrt(x * x + y * y + 1)
    return cv2.merge([x * z, y * z, z])


def transform(pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    if not points.size:
        return points
    return cv2.transform(points.reshape(-1, 1, 3), pose[:3]).reshape(points.shape)


def project(
    camera: Camera, points: np.ndarray, along_ray: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The pixel of each point, and its depth."""
    x, y, z = np.moveaxis(points, -1, 0)
    ahead = np.maximum(z, (np.abs(x) + np.abs(y)) / OUT_OF_VIEW + 1e-30)
    pixels = camera.project(as_complex(x / ahead, y / ahead))
    return pixels, np.linalg.norm(points, axis=-1) if along_ray else z


def z_buffer(camera: Camera, points: np.ndarray) -> np.ndarray:
    """The least z among the points (N, 3) that land on each pixel, or else infinity."""
    pixels, z = project(camera, points)
    x, y = np.rint([pixels.real, pixels.imag])
    seen = (z > 0) & (x >= 0) & (x < camera.width) & (y >= 0) & (y < camera.height)
    nearest = np.full(camera.size[::-1], np.inf, np.float32)
    np.minimum.at(
        nearest.ravel(), y[seen].astype(int) * camera.width + x[seen].astype(int), z[seen]
    )
    return nearest


def warp(
    source: Camera,
    target: Camera,
    pose: np.ndarray,
    depth: np.ndarray,
    pixels: np.ndarray | None = None,
    along_ray: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Where `target` sees what `source` sees at `pixels` and `depth`, and at what depth."""
    points = unproject(source, depth, pixels, along_ray)
    return project(target, transform(pose, points), along_ray)


@lru_cache(maxsize=4)
def _all_rays(camera: Camera) -> np.ndarray:
    """(height, width), kept from frame to frame."""
    return camera.rays(pixel_grid(camera.size))
