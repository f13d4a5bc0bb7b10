"""A result as 3D tools take it: without distortion, and with depth along the optical axis."""

from dataclasses import replace

import cv2
import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.geometry import unproject
from depthlift.core.resample import sample
from depthlift.pipeline.result import Result

# A blend that differs from the nearest pixel by more than this share lies across an edge.
SMOOTH_SHARE = 0.005


def as_pinhole(result: Result) -> Result:
    camera = result.camera
    if camera and result.unit.kind == "range":
        depth = unproject(camera, result.depth, along_ray=True)[..., 2].copy()
        result = replace(result, depth=depth, unit=replace(result.unit, kind="depth"))
    return _undistorted(result, camera) if camera and camera.distorts else result


def _undistorted(result: Result, camera: Camera) -> Result:
    """It keeps its size, focal length and principal point."""
    sources = camera.undistortion_map()

    def picked(plane: np.ndarray) -> np.ndarray:
        numbers = plane.view(np.uint8) if plane.dtype == bool else plane
        return sample(numbers, sources, cv2.INTER_NEAREST).astype(plane.dtype, copy=False)

    nearest, blended = picked(result.depth), sample(result.depth, sources)
    return replace(
        result,
        depth=np.where(np.abs(blended - nearest) < SMOOTH_SHARE * nearest, blended, nearest),
        valid=picked(result.valid),
        filled=picked(result.filled),
        confidence=picked(result.confidence),
        photo=sample(result.photo, sources, cv2.INTER_CUBIC),
        camera=camera.undistorted(),
    )
