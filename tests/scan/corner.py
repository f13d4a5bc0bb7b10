"""A scan with exact truth: a textured box in the corner of a room, read by a blurry sensor."""

import json

import cv2
import numpy as np

from depthlift import Camera
from depthlift.core.geometry import unproject
from depthlift.io.poses import FLIP_AXES
from depthlift.scan.twists import as_motion
from tests.helpers import millimetres, save

CAMERA = Camera(256, 192, 220, 220, 127.5, 95.5)
# Each face: its axis, its place on that axis, and its half-extent along each axis.
FACES = (2, 3, (9, 9, 9)), (1, 0.9, (9, 9, 9)), (0, -1.2, (9, 9, 9)), (2, 1.6, (0.3, 0.25, 9))
TEXTURE = cv2.GaussianBlur(
    np.random.default_rng(0).normal(0, 150, (256, 256)).astype("f4"), (0, 0), 1.3
)
DRIFT = np.array([0.002, -0.003, 0.002, 0.004, 0.003, -0.002])


def pose(index, step=0.07):
    return as_motion(step * (index - 3) * np.array([0, -0.4, 0.1, 1, 0.3 * (-1) ** index, 0]))


def render(pose, disc=None):
    """The photo and the depth. A `disc` hangs before the camera, at that pixel."""
    rays = unproject(CAMERA, np.ones((192, 256))) @ pose[:3, :3].T
    depth, photo = np.full((192, 256), np.inf), np.zeros((192, 256, 3))
    for number, (axis, place, extent) in enumerate(FACES):
        distance = (place - pose[axis, 3]) / (rays[..., axis] + 1e-9)
        points = pose[:3, 3] + rays * distance[..., None]
        hit = (distance > 0) & (distance < depth) & (np.abs(points) < extent).all(2)
        places = (
            (np.delete(points, axis, 2) * (80 if number == 3 else 45)).clip(-999, 999).astype("f4")
        )
        texture = cv2.remap(TEXTURE, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        depth[hit], photo[hit] = distance[hit], texture[hit, None] + (128, 128, 110 + 12 * number)
    if disc:
        rows, columns = np.indices(depth.shape) - np.reshape(disc[::-1], (2, 1, 1))
        inside = np.hypot(rows, columns) < 24
        depth[inside], photo[inside] = 1, TEXTURE[rows, columns][inside, None] + (200, 70, 70)
    return photo.clip(0, 255).astype(np.uint8), depth.astype(np.float32)


def write_scan(root, count=7, step=0.07, moving=False):
    """As 3d Scanner App would, with no photo for frame 1. Returns each frame's true depth."""
    truths, numbers = [], np.random.default_rng(1)
    for index in range(count):
        photo, truth = render(pose(index, step), moving and (40 + 12 * index, 40))
        fat = cv2.erode(truth, np.ones((7, 7), np.uint8))
        coarse = cv2.resize(cv2.blur(fat, (13, 13)), (32, 24), interpolation=cv2.INTER_AREA)
        save(
            root / f"depth_{index:05}.png", millimetres(coarse * numbers.normal(1, 0.004, (24, 32)))
        )
        if index != 1:
            save(root / f"frame_{index:05}.jpg", photo, quality=95)
        drifted = pose(index, step) @ as_motion(index * DRIFT * (step > 0)) @ FLIP_AXES
        facts = {"intrinsics": [*CAMERA.matrix.flat], "cameraPoseARFrame": [*drifted.flat]}
        (root / f"frame_{index:05}.json").write_text(json.dumps(facts))
        truths.append(truth)
    return truths
