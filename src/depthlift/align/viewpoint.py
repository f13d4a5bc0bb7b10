"""The intrinsics and the pose that belong to a result."""

import cmath

import cv2
import numpy as np
from msgspec.structs import replace

from depthlift.core.camera import Calibration, Camera
from depthlift.core.correction import Correction, from_pixels, to_pixels
from depthlift.core.options import OutputFrame
from depthlift.core.resample import Size


def viewpoint(
    calibration: Calibration, pose: np.ndarray | None, frame: OutputFrame, size: Size
) -> tuple[Camera | None, np.ndarray | None]:
    """Where only one of the two cameras is known, the other follows from the correction."""
    photo, depth = calibration.photo, calibration.depth
    camera, motion = (photo if frame == "photo" else depth), np.eye(4)
    if photo and depth and frame == "depth":
        motion = calibration.depth_to_photo
    elif camera is None and depth:
        camera, motion = _corrected(depth, calibration.correction)
    elif camera is None and photo:
        camera, motion = _corrected(photo, calibration.correction.inverse())
    return camera and camera.resized(size), None if pose is None else pose @ motion


def _corrected(camera: Camera, correction: Correction) -> tuple[Camera, np.ndarray]:
    """The camera that sees the corrected image, and its pose relative to `camera`."""
    zoom, turn = cmath.polar(1 + correction.warp)
    centre = from_pixels(np.array(complex(camera.cx, camera.cy)), camera.size)
    centre = to_pixels(correction.apply(centre, np.zeros(())), camera.size).item()
    fx, fy = camera.fx * zoom, camera.fy * zoom
    baseline = correction.parallax * max(camera.size)
    to_new = np.eye(4)
    to_new[:3, :3] = cv2.Rodrigues(np.array([0, 0, turn]))[0]
    to_new[:2, 3] = baseline.real / fx, baseline.imag / fy
    return replace(camera, fx=fx, fy=fy, cx=centre.real, cy=centre.imag), np.linalg.inv(to_new)
