"""OpenCV's matrices, in YAML, XML or JSON. Their names are up to the user, so words are matched."""

import re
from typing import Any

import cv2
import numpy as np

from depthlift.core.resample import Size
from depthlift.io.calibrations.sizes import assumed_size

DEPTH_WORDS = {"depth", "ir", "tof"}
MATRIX_WORDS = {"k", "m", "camera", "intrinsic", "intrinsics"}
DISTORTION_WORDS = {"d", "dist", "distortion"}
# A translation is in the unit of the calibration board's squares, which files do not record.
METRES_BELOW, MILLIMETRES_FROM = 0.5, 10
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
        key: np.ravel(value.get("data", ()) if isinstance(value, dict) else value)
        for key, value in document.items()
    }
    of_depth = {key: value for key, value in entries.items() if DEPTH_WORDS & set(_words(key))}
    of_photo = {key: value for key, value in entries.items() if key not in of_depth}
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


def _camera(entries: Entries, size: Size) -> dict[str, Any]:
    matrix = _find(entries, MATRIX_WORDS, 9)
    if matrix is None or matrix[6:].tolist() != [0, 0, 1]:
        raise ValueError(f"it lacks a 3x3 camera matrix, row by row; {NAMES}")
    fx, _, cx, _, fy, cy = matrix[:6].tolist()
    distortion = _find(entries, DISTORTION_WORDS, *range(2, 15))
    coefficients = [] if distortion is None else distortion.tolist()
    width, height = (_find(entries, {side}, 1) for side in ("width", "height"))
    stated = None if width is None or height is None else (width.item(), height.item())
    return {
        **dict(zip(("width", "height"), stated or assumed_size(size, cx, cy), strict=True)),
        **{"fx": fx, "fy": fy, "cx": cx, "cy": cy},
        # OpenCV's rational model is written with six more zeros.
        "distortion": coefficients if any(coefficients[8:]) else coefficients[:8],
    }


def _find(entries: Entries, words: set[str], *lengths: int) -> np.ndarray | None:
    keys = [k for k, v in entries.items() if words & set(_words(k)) and len(v) in lengths]
    if len(keys) > 1:
        raise ValueError(f"{' and '.join(keys)} cannot be told apart; {NAMES}")
    if keys and re.search(r"(colou?r|rgb)(to)?(depth|ir)", "".join(_words(keys[0]))):
        raise ValueError(f"{keys[0]} leads from the photo to the depth camera: invert it")
    return entries[keys[0]].astype(float) if keys else None


def _words(key: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", key)]


def _in_metres(translation: np.ndarray) -> np.ndarray:
    length = np.linalg.norm(translation)
    if METRES_BELOW <= length < MILLIMETRES_FROM:
        raise ValueError(f"a translation of {length:g} could be in m, cm or mm: give it in metres")
    return translation / 1000 if length >= MILLIMETRES_FROM else translation
