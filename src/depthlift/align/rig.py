"""Where each reading of the depth camera lands in the photo."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from depthlift.core.camera import Calibration
from depthlift.core.correction import Correction, from_pixels, to_pixels
from depthlift.core.frame import Frame
from depthlift.core.geometry import warp
from depthlift.core.holes import reciprocal
from depthlift.core.resample import Size, pixel_grid, scaled, size_of
from depthlift.core.units import Unit


@dataclass(frozen=True)
class Rig:
    """A calibration, for depth of one kind and unit. Points are as in `core.correction`."""

    calibration: Calibration
    unit: Unit
    metres: float

    @classmethod
    def of(cls, frame: Frame) -> Rig:
        if frame.calibration.two_cameras:
            metres = frame.unit.known_metres(frame.depth, frame.valid, "a calibration")
        else:
            metres = frame.unit.metres(frame.depth, frame.valid) or 1.0
        return cls(frame.calibration, frame.unit, metres)

    @property
    def moves(self) -> bool:
        return self.calibration.two_cameras or self.calibration.correction != Correction()

    def corrected(self, correction: Correction) -> Rig:
        if correction == Correction():
            return self
        total = self.calibration.correction.then(correction)
        return replace(self, calibration=structs.replace(self.calibration, correction=total))

    def nearness(self, depth: np.ndarray) -> np.ndarray:
        if self.unit.kind == "disparity":
            return depth
        return reciprocal(depth) / self.metres

    def grid_size(self, depth_size: Size) -> Size:
        """The size, in the photo's view, at which pixels are as dense as the depth camera's."""
        photo, depth = self.calibration.photo, self.calibration.depth
        return scaled(photo.size, min(1, depth.fx / photo.fx)) if photo and depth else depth_size

    def to_photo(self, points: np.ndarray, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The place in the photo of each point of a 2D array, and its depth as seen from there."""
        if self.calibration.photo and (source := self.calibration.depth):
            points, depth = self._between_cameras(to_pixels(points, source.size), depth)
        return self._with_correction(points, depth)

    def map_to_photo(self, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`to_photo` for every pixel of a map, of any size, of the depth camera's view."""
        size, source = size_of(depth), self.calibration.depth
        if self.calibration.photo and source and source.size == size:
            return self._with_correction(*self._between_cameras(None, depth))
        return self.to_photo(from_pixels(pixel_grid(size), size), depth)

    def _with_correction(
        self, points: np.ndarray, depth: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        correction = self.calibration.correction
        if correction != Correction():
            points = correction.apply(points, self.nearness(depth))
        return points, depth

    def _between_cameras(
        self, pixels: np.ndarray | None, depth: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Without `pixels`, for all of the depth camera's, whose rays are kept between frames."""
        source, target = self.calibration.depth, self.calibration.photo
        assert source and target
        pose = self.calibration.depth_to_photo
        pose[:3, 3] /= self.metres
        pixels, depth = warp(source, target, pose, depth, pixels, self.unit.kind == "range")
        return from_pixels(pixels, target.size), depth
