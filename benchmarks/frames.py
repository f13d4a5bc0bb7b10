"""The frames that are timed: the Motorcycle stereo pair, which nothing was tuned on."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from skimage.data import stereo_motorcycle

from depthlift.core.camera import Calibration, Camera
from depthlift.core.correction import Correction
from depthlift.core.holes import fill_from_nearest
from depthlift.core.resample import resize_smoothly
from depthlift.evaluation.protocol import drifted
from depthlift.io.calibrations.files import write_calibration

DRIFT = Correction(0.02 + 0.01j, 0.02)
HOLE_SHARE, POINT_SHARE = 0.15, 0.01


class Sizes(NamedTuple):
    photo: tuple[int, int]
    depth: tuple[int, int]

    def __str__(self):
        return "{}x{} from {}x{}".format(*self.photo, *self.depth)


def frame(sizes, fault=None):
    """A photo and its depth in metres, perhaps with "holes" or "drift", or as "points"."""
    photo, _, disparity = stereo_motorcycle()
    metres = 192 / (fill_from_nearest(disparity, np.isfinite(disparity)) + 31)
    if fault == "drift":
        photo = drifted(photo, DRIFT)
    photo, depth = resize_smoothly(photo, sizes.photo), resize_smoothly(metres, sizes.depth)
    if fault == "holes":
        patchy = cv2.GaussianBlur(np.random.default_rng(0).random(depth.shape), (0, 0), 2)
        depth = depth * (patchy > np.quantile(patchy, HOLE_SHARE))
    if fault == "points":
        depth = depth * (np.random.default_rng(0).random(depth.shape) < POINT_SHARE)
    return photo, depth


def write_rig(path, sizes):
    cameras = (Camera(w, h, w, w, w / 2, h / 2, (0.1, 0, 0, 0)) for w, h in sizes)
    write_calibration(path, Calibration(1, *cameras, translation=(0.03, 0, 0)))
    return path


def write_frames(folder, sizes, count):
    photo, depth = frame(sizes)
    folder.mkdir()
    for number in range(count):
        Image.fromarray(photo).save(folder / f"{number}.jpg", quality=92)
        Image.fromarray((depth * 1000).astype(np.uint16)).save(folder / f"{number}_depth.png")
