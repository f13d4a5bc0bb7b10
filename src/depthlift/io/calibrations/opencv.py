"""OpenCV's matrices, in YAML, XML or JSON. Their names are up to the user, so words are matched."""

import re
from typing import Any

import cv2
import numpy as np

from depthlift.core.resample import Size
from depthlift.io.calibrations.lenses import lens
from depthlift.io.calibrations.sizes import assumed_size

DEPTH_WORDS = {"depth", "ir", "infra", "infrared", "tof"}
LIDAR_WORDS = {"lidar", "velo", "velodyne", "points"}
MATRIX_WORDS = {"k", "m", "camera", "intrinsic", "intrinsics", "mtx"}
DISTORTION_WORDS = {"d", "dist", "distortion"}
# A translation is in the unit of the calibration board's squares, which files do not record.
METRES_BELOW, MILLIMETRES_FROM = 0.5, 10
# What calibrateCamera also returns, for each view of the board.
PER_VIEW = ("rvecs", "tvecs")
NAMES = "name them K_color, dist_color, K_depth, dist_depth, R and t"

Entries = dict[str, np.ndarray]


def read_file_storage(text: str) -> dict[str, Any]:
    def plain(node: cv2.FileNode) -> Any:
        if node.isMap():
            return {key: plain(node.getNode(key)) for key in node.keys()}  # noqa: SIM118
        if node.isSeq():
            return [plain(node.at(index)) for index in range(node.size())]
        return node.string() if node.isString() else node.real()

    storage = cv2.FileStorage()
    storage.open(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    return dict(plain(storage.root()))


def from_opencv(document: dict[str, Any], photo: Size, depth: Size) -> dict[str, Any]:
    entries = {
        str(key): np.ravel(value.get("data", ()) if isinstance(value, dict) else value)
        for key, value in document.items()
        if key not in PER_VIEW
    }
    of_depth = {key: value for key, value in entries.items() if DEPTH_WORDS & set(words_of(key))}
    of_photo = {key: value for key, value in entries.items() if key not in of_depth}
    lidar = _lidar_pose(entries)
    if lidar is not None:
        of_photo = {key: value for key, value in of_photo.items() if not _is_of_lidar(key)}
        return {"photo": _camera(of_photo, photo), "lidar": lidar}
    fields: dict[str, Any] = {"photo": _camera(of_photo, photo)}
    if not of_depth and _find(entries, {"t", "translation"}, 3) is None:
        return fields
    rotation = _find(entries, {"r", "rotation"}, 9)
    translation = _find(entries, {"t", "translation"}, 3)
    if rotation is None or translation is None:
        raise ValueError(f"it lacks a 3x3 rotation or a translation; {NAMES}")
    return fields | {
        "depth": _camera(of_depth, depth),
        "rotation": rotation.reshape(3, 3).tolist(),
        "translation": _in_metres(translation).tolist(),
    }


def matrix_camera(matrix: np.ndarray, stated: Size | None, size: Size) -> dict[str, Any]:
    """A `Camera`'s fields from a 3x3 matrix. `size` stands in for one that is not `stated`."""
    if matrix.size != 9 or matrix.ravel()[6:].tolist() != [0, 0, 1]:
        raise ValueError(f"it lacks a 3x3 camera matrix, row by row; {NAMES}")
    fx, _, cx, _, fy, cy = matrix.ravel()[:6].tolist()
    width, height = stated or assumed_size(size, cx, cy)
    return {"width": width, "height": height, "fx": fx, "fy": fy, "cx": cx, "cy": cy}


def _camera(entries: Entries, size: Size) -> dict[str, Any]:
    matrix, distortion = (
        _find(entries, MATRIX_WORDS, 9),
        _find(entries, DISTORTION_WORDS, *range(2, 15)),
    )
    width, height = (_find(entries, {side}, 1) for side in ("width", "height"))
    stated = None if width is None or height is None else (width.item(), height.item())
    camera = matrix_camera(np.empty(0) if matrix is None else matrix, stated, size)
    return camera | lens(_lens_model(entries), () if distortion is None else distortion)


def _lens_model(entries: Entries) -> str | None:
    """OpenCV's own sample writes fisheye_model: 1."""
    for key, value in entries.items():
        words = set(words_of(key))
        if "fisheye" in words and value.astype(float).any():
            return "fisheye"
        if "model" in words and words - {"model"} <= DISTORTION_WORDS | DEPTH_WORDS | {
            "color",
            "lens",
        }:
            return str(value.item())
    return None


def _is_of_lidar(key: str) -> bool:
    return bool(LIDAR_WORDS & set(words_of(key)))


def _lidar_pose(entries: Entries) -> list[list[float]] | None:
    """From a 3x4 or 4x4 matrix named like lidar_to_camera or camera2lidar."""
    for key, value in entries.items():
        if _is_of_lidar(key) and len(value) in (12, 16):
            sides = re.split(r"2|_to_|To", key)
            if len(sides) != 2:
                raise ValueError(f"{key} could lead either way: name it lidar_to_camera")
            pose = np.vstack([value.astype(float).reshape(-1, 4)[:3], (0, 0, 0, 1)])
            return (pose if _is_of_lidar(sides[0]) else np.linalg.inv(pose))[:3].tolist()
    return None


def _find(entries: Entries, words: set[str], *lengths: int) -> np.ndarray | None:
    keys = [k for k, v in entries.items() if words & set(words_of(k)) and len(v) in lengths]
    if len(keys) > 1:
        raise ValueError(f"{' and '.join(keys)} cannot be told apart; {NAMES}")
    if keys and re.search(r"(colou?r|rgb)(to)?(depth|ir)", "".join(words_of(keys[0]))):
        raise ValueError(f"{keys[0]} leads from the photo to the depth camera: invert it")
    return entries[keys[0]].astype(float) if keys else None


def words_of(key: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", key)]


def _in_metres(translation: np.ndarray) -> np.ndarray:
    length = np.linalg.norm(translation)
    if METRES_BELOW <= length < MILLIMETRES_FROM:
        raise ValueError(f"a translation of {length:g} could be in m, cm or mm: give it in metres")
    return translation / 1000 if length >= MILLIMETRES_FROM else translation
