"""Turning a photo, its maps and its cameras the same way up."""

import numpy as np
from msgspec.structs import replace

from depthlift.core.camera import Calibration, Camera
from depthlift.core.errors import InputError
from depthlift.core.options import DepthOrientation
from depthlift.core.resample import Size

UPRIGHT, TURN_RIGHT, TURN_LEFT = 1, 6, 8
# For each EXIF orientation: whether to transpose, then which axes to flip.
_TURNS: dict[int | None, tuple[bool, tuple[int, ...]]] = {
    2: (False, (1,)),
    3: (False, (0, 1)),
    4: (False, (0,)),
    5: (True, ()),
    6: (True, (1,)),
    7: (True, (0, 1)),
    8: (True, (0,)),
}


def turn_upright(image: np.ndarray, orientation: int | None) -> np.ndarray:
    if orientation not in _TURNS:
        return image
    transpose, flips = _TURNS[orientation]
    return np.ascontiguousarray(np.flip(image.swapaxes(0, 1) if transpose else image, flips))


def turn_back(image: np.ndarray, orientation: int | None) -> np.ndarray:
    """Undoes `turn_upright`. All but the two quarter turns are their own inverse."""
    inverses: dict[int | None, int] = {TURN_RIGHT: TURN_LEFT, TURN_LEFT: TURN_RIGHT}
    return turn_upright(image, inverses.get(orientation, orientation))


def upright_size(image: np.ndarray, orientation: int | None) -> Size:
    height, width = image.shape[:2]
    return (height, width) if _TURNS.get(orientation, (False,))[0] else (width, height)


def turn_matrix(orientation: int | None) -> np.ndarray:
    """The turn, (3, 3), of points in the camera's axes."""
    transpose, flips = _TURNS.get(orientation, (False, ()))
    signs = [-1 if axis in flips else 1 for axis in (1, 0)]
    return np.diag([*signs, 1]) @ np.eye(3)[[1, 0, 2] if transpose else [0, 1, 2]]


def turn_calibration(calibration: Calibration, photo: int | None, depth: int | None) -> Calibration:
    """From the images as stored to the upright ones, given each one's orientation."""
    if photo not in _TURNS and depth not in _TURNS:
        return calibration
    of_photo, of_depth = turn_matrix(photo), turn_matrix(depth)
    rotation = of_photo @ calibration.rotation @ of_depth.T
    return replace(
        calibration,
        photo=calibration.photo and _turn_camera(calibration.photo, of_photo[:2, :2]),
        depth=calibration.depth and _turn_camera(calibration.depth, of_depth[:2, :2]),
        rotation=tuple(map(tuple, (rotation if calibration.two_cameras else np.eye(3)).tolist())),
        translation=tuple((of_photo @ calibration.translation).tolist()),
        lidar=calibration.lidar and tuple(map(tuple, (of_photo @ calibration.lidar).tolist())),
    )


def depth_turn(
    photo: np.ndarray, orientation: int | None, depth: np.ndarray, choice: DepthOrientation
) -> int | None:
    """Depth with no tag is either upright or stored as the photo is; its shape must say which."""
    if choice != "auto":
        turns = {"as-photo": orientation, "turn-left": TURN_LEFT, "turn-right": TURN_RIGHT}
        return turns.get(choice, UPRIGHT)
    if orientation not in _TURNS:
        return UPRIGHT
    transpose, _ = _TURNS[orientation]
    agreement = (photo.shape[1] - photo.shape[0]) * (depth.shape[1] - depth.shape[0])
    if not transpose or agreement == 0:
        raise InputError(
            f"the photo has EXIF orientation {orientation}, and nothing says whether the depth is "
            "turned likewise: settle it with `depth_orientation='as-photo'` or 'upright'"
        )
    return orientation if agreement > 0 else UPRIGHT


def _turn_camera(camera: Camera, turn: np.ndarray) -> Camera:
    size = np.abs(turn) @ camera.size
    offset = turn @ ((camera.cx, camera.cy) - np.subtract(camera.size, 1) / 2)
    distortion = np.array(camera.distortion)
    if camera.distortion and not camera.fisheye:
        distortion[[3, 2]] = turn @ distortion[[3, 2]]  # (p2, p1) turns as a direction does
    width, height = size.astype(int).tolist()
    fx, fy = (np.abs(turn) @ (camera.fx, camera.fy)).tolist()
    cx, cy = (offset + (size - 1) / 2).tolist()
    return Camera(width, height, fx, fy, cx, cy, tuple(distortion.tolist()), camera.fisheye)
