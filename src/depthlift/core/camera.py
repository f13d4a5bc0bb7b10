"""Cameras, and the calibration of a pair of them. Pixels and rays are complex: x + iy."""

import math
from typing import Literal

import cv2
import numpy as np
from msgspec.structs import astuple, replace
from numpy.typing import ArrayLike

from depthlift.core.correction import Correction
from depthlift.core.resample import Size, as_complex, as_pairs, pixel_grid
from depthlift.core.settings import Positive, Settings

Vector = tuple[float, float, float]
Row = tuple[float, float, float, float]


class Camera(Settings, frozen=True):
    """A pinhole with OpenCV's distortion: k1 k2 p1 p2, then perhaps k3, then k4 k5 k6.
    A `fisheye` has OpenCV's fisheye model, with k1 to k4."""

    width: Positive
    height: Positive
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    def __post_init__(self) -> None:
        if (
            not np.isfinite([self.fx, self.fy, self.cx, self.cy, *self.distortion]).all()
            or min(self.fx, self.fy) <= 0
        ):
            raise ValueError("a camera needs finite numbers and a positive focal length")
        if len(self.distortion) not in ((4,) if self.fisheye else (0, 4, 5, 8)):
            raise ValueError("distortion takes 4, 5 or 8 coefficients, and a fisheye's 4")

    @classmethod
    def from_matrix(cls, size: Size, matrix: ArrayLike) -> Camera:
        (fx, _, cx), (_, fy, cy), last = np.reshape(matrix, (3, 3)).astype(float).tolist()
        if last != [0, 0, 1]:
            raise ValueError("the camera matrix does not end in 0, 0, 1")
        return cls(int(size[0]), int(size[1]), fx, fy, cx, cy)

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], float)

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def distorts(self) -> bool:
        return self.fisheye or any(self.distortion)

    def undistorted(self) -> Camera:
        return replace(self, distortion=(), fisheye=False)

    def undistortion_map(self) -> np.ndarray:
        """For each pixel of the undistorted camera, the pixel of this one that shows the same."""
        return self.project(self.undistorted().rays(pixel_grid(self.size)))

    def resized(self, size: Size) -> Camera:
        across, down = size[0] / self.width, size[1] / self.height
        return replace(
            self,
            width=size[0],
            height=size[1],
            fx=self.fx * across,
            fy=self.fy * down,
            cx=(self.cx + 0.5) * across - 0.5,
            cy=(self.cy + 0.5) * down - 0.5,
        )

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Where each pixel's ray meets the plane z = 1."""
        if not self.distorts:
            return (pixels.real - self.cx) / self.fx + 1j * ((pixels.imag - self.cy) / self.fy)
        pairs = as_pairs(pixels).reshape(-1, 1, 2)
        undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        rays = undistort(pairs, self.matrix, np.array(self.distortion, float))
        return rays.view(np.complex64).reshape(pixels.shape)

    def project(self, rays: np.ndarray) -> np.ndarray:
        if self.fisheye:
            pairs, coefficients = as_pairs(rays).reshape(-1, 1, 2), np.array(self.distortion, float)
            pixels = cv2.fisheye.distortPoints(pairs, self.matrix, coefficients)
            return pixels.view(np.complex64).reshape(rays.shape)
        x, y = self._distort(rays.real, rays.imag) if self.distorts else (rays.real, rays.imag)
        return as_complex(x * self.fx + self.cx, y * self.fy + self.cy)

    def _distort(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        k1, k2, p1, p2, k3, k4, k5, k6 = (*self.distortion, 0, 0, 0, 0)[:8]
        # Past the image's corners the polynomials are unfitted, and may fold points back in.
        corner = math.hypot(
            max(self.cx, self.width - self.cx) / self.fx,
            max(self.cy, self.height - self.cy) / self.fy,
        )
        squared = x * x + y * y
        r2 = np.minimum(squared, (1.25 * corner) ** 2)
        radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3))
        if k4 or k5 or k6:
            radial = radial / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        stretch = radial + 2 * p2 * x + 2 * p1 * y
        return x * stretch + p2 * squared, y * stretch + p1 * squared


def is_rotation(matrix: np.ndarray) -> bool:
    with np.errstate(all="ignore"):
        return bool(np.abs(matrix @ matrix.T - np.eye(3)).max() <= 0.01)


class Calibration(Settings, frozen=True):
    """A point X of the depth camera is `rotation @ X + translation` in the photo's, in metres.

    With one camera or none, the two share a view. `correction` comes last, per metre of depth.
    `lidar` is the three rows of the pose from a point cloud's axes to the photo camera's.
    """

    format: Literal[1] = 1
    photo: Camera | None = None
    depth: Camera | None = None
    rotation: tuple[Vector, Vector, Vector] = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    translation: Vector = (0, 0, 0)
    correction: Correction = Correction()
    lidar: tuple[Row, Row, Row] | None = None

    @property
    def two_cameras(self) -> bool:
        return bool(self.photo and self.depth)

    @property
    def depth_to_photo(self) -> np.ndarray:
        """The rotation and the translation as a pose, (4, 4)."""
        return np.vstack([np.c_[self.rotation, self.translation], (0, 0, 0, 1)], dtype=float)

    def __post_init__(self) -> None:
        rotation, lidar = np.array(self.rotation), np.array(self.lidar or np.eye(3, 4))
        if not (is_rotation(rotation) and is_rotation(lidar[:, :3]) and np.isfinite(lidar).all()):
            raise ValueError("the rotation is not a rotation matrix")
        if not np.linalg.norm(self.translation) < 2:
            raise ValueError("the translation must be in metres, and under 2")
        if not self.two_cameras and (any(self.translation) or not np.allclose(rotation, np.eye(3))):
            raise ValueError("a rotation or translation needs both cameras")
        if not np.isfinite(astuple(self.correction)).all():
            raise ValueError("the correction needs finite numbers")
