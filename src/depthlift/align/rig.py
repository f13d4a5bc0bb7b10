"""Where each reading of the depth camera lands in the photo."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from msgspec import structs

from depthlift.core.camera import Calibration, all_rays
from depthlift.core.correction import Correction, from_pixels, pixel_grid, to_pixels
from depthlift.core.frame import Frame
from depthlift.core.resample import Size, as_pairs, sample, scaled, size_of
from depthlift.core.units import Unit


@dataclass(frozen=True)
class Rig:
    """A calibration, for depth of one kind and unit. Points are as in `core.correction`."""

    calibration: Calibration
    unit: Unit
    metres: float

    @classmethod
    def of(cls, frame: Frame) -> "Rig":
        if frame.calibration.two_cameras:
            metres = frame.unit.known_metres(frame.depth, frame.valid, "a calibration")
        else:
            metres = frame.unit.metres(frame.depth, frame.valid) or 1.0
        return cls(frame.calibration, frame.unit, metres)

    @property
    def moves(self) -> bool:
        return self.calibration.two_cameras or self.calibration.correction != Correction()

    def corrected(self, correction: Correction) -> "Rig":
        total = self.calibration.correction.then(correction)
        return replace(self, calibration=structs.replace(self.calibration, correction=total))

    def nearness(self, depth: np.ndarray) -> np.ndarray:
        if self.unit.kind == "disparity":
            return depth
        return np.divide(1 / self.metres, depth, out=np.zeros_like(depth), where=depth > 0)

    def grid_size(self, depth_size: Size) -> Size:
        """The size, in the photo's view, at which pixels are as dense as the depth camera's."""
        photo, depth = self.calibration.photo, self.calibration.depth
        return scaled(photo.size, min(1, depth.fx / photo.fx)) if photo and depth else depth_size

    def to_photo(self, points: np.ndarray, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The place in the photo of each point of a 2D array, and its depth as seen from there."""
        if self.calibration.two_cameras:
            points, depth = self._between_cameras(points, depth)
        return self.calibration.correction.apply(points, self.nearness(depth)), depth

    def map_to_photo(self, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`to_photo` for every pixel of a map, of any size, of the depth camera's view."""
        size = size_of(depth)
        return self.to_photo(from_pixels(pixel_grid(size), size), depth)

    def _between_cameras(
        self, points: np.ndarray, depth: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        source, target = self.calibration.depth, self.calibration.photo
        assert source and target
        pixels = to_pixels(points, source.size)
        rays = sample(as_pairs(all_rays(source)), pixels, border=cv2.BORDER_REPLICATE)
        rays = np.dstack([rays, np.ones(depth.shape, np.float32)])
        if self.unit.kind == "range":
            rays /= np.linalg.norm(rays, axis=2, keepdims=True)
        pose = np.c_[
            self.calibration.rotation, np.divide(self.calibration.translation, self.metres)
        ]
        seen = cv2.transform(rays * depth[..., None].astype(np.float32), pose)
        x, y, z = np.moveaxis(seen, 2, 0)
        # What lies behind the camera is sent far out of view.
        ahead = np.maximum(z, 1e-3 * (np.abs(x) + np.abs(y)) + 1e-30)
        places = from_pixels(target.project(x / ahead + 1j * (y / ahead)), target.size)
        return places, np.linalg.norm(seen, axis=2) if self.unit.kind == "range" else z
