"""Time and peak memory through the API and the command line, on the Motorcycle stereo pair.

Times are also given in J: OpenCV's joint bilateral filter at the same size, in the same run. It
needs scikit-image, and opencv-contrib-python-headless in place of opencv-python-headless.

python -m benchmarks.speed
"""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image
from skimage.data import stereo_motorcycle

import depthlift
from benchmarks.timing import megabytes, milliseconds, print_head, print_row
from depthlift.align.rig import Rig
from depthlift.align.tracker import Tracker
from depthlift.core.camera import Calibration, Camera
from depthlift.core.correction import Correction
from depthlift.core.holes import fill_from_nearest
from depthlift.core.options import ReadOptions
from depthlift.core.resample import resize_bicubic, resize_smoothly, size_of
from depthlift.evaluation.protocol import drifted
from depthlift.io.calibrations.files import write_calibration
from depthlift.io.frames import Shot, read_frame

SIZES = {(640, 480): (80, 60), (1920, 1440): (256, 192), (4032, 3024): (256, 192)}
DRIFT = Correction(0.02 + 0.01j, 0.02)


def frame(size, depth_size):
    photo, _, disparity = stereo_motorcycle()
    metres = 192 / (fill_from_nearest(disparity, np.isfinite(disparity)) + 31)
    return resize_smoothly(photo, size), resize_smoothly(metres, depth_size)


def joint_bilateral(photo, depth):
    upsampled = resize_bicubic(depth, size_of(photo))
    return partial(cv2.ximgproc.jointBilateralFilter, photo.astype(np.float32), upsampled, 9, 25, 4)


def api_cases(photo, depth, folder):
    lift, moved = depthlift.load(), drifted(photo, DRIFT)
    holed = depth * (np.random.default_rng(0).random(depth.shape) > 0.15)
    cameras = (
        Camera(w, h, w, w, w / 2, h / 2, (0.1, 0, 0, 0)) for h, w in (photo.shape[:2], depth.shape)
    )
    write_calibration(folder / "rig.json", Calibration(1, *cameras, translation=(0.03, 0, 0)))
    read = read_frame(Shot(moved, depth), ReadOptions())
    yield "lift", partial(lift, photo, depth)
    yield "lift, align off", partial(lift, photo, depth, align="off")
    yield "lift, holes", partial(lift, photo, holed)
    yield "lift, drifted photo", partial(lift, moved, depth)
    yield "lift, calibration", partial(lift, photo, depth, calibration=folder / "rig.json")
    yield "self-alignment alone", lambda: Tracker().update(read, Rig.of(read))
    if len(photo) == 8 * len(depth):
        for name in ("lift-bicubic", "c2pd-lite", "momnet-t"):
            yield name, partial(depthlift.load(name), photo, depth, frame="depth")


def command(*arguments):
    """Milliseconds from start to exit, and peak megabytes."""
    start = time.perf_counter()
    line = [sys.executable, "-m", "depthlift", "upsample", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(line, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return 1000 * (time.perf_counter() - start), megabytes(usage)


def write_frames(folder, photo, depth, count):
    folder.mkdir()
    for number in range(count):
        Image.fromarray(photo).save(folder / f"{number}.jpg", quality=92)
        Image.fromarray((depth * 1000).astype(np.uint16)).save(folder / f"{number}_depth.png")
    return folder


def command_cases(photo, depth, folder):
    one = write_frames(folder / "one", photo, depth, 1)
    pair = one / "0.jpg", one / "0_depth.png"
    yield (
        "command, one frame",
        *np.median([command(*pair, "-o", folder / "o.png") for _ in range(3)], 0),
    )
    for count in (10, 100) if len(photo) <= 480 else (10,) if len(photo) <= 1440 else ():
        capture = write_frames(folder / f"capture{count}", photo, depth, count)
        total, peak = command(capture, "-o", folder / f"out{count}")
        yield f"command, each of {count} frames", total / count, peak


def main():
    print_head("output", "case", "ms", "J", "peak MB")
    # The commands go first: a child process inherits its parent's peak memory.
    for cases in ("command", "api"):
        for size, depth_size in SIZES.items():
            photo, depth = frame(size, depth_size)
            repeats = 15 if size[0] < 1000 else 3 if size[0] < 2000 else 1
            yardstick = milliseconds(joint_bilateral(photo, depth), repeats)
            with TemporaryDirectory() as name:
                if cases == "command":
                    rows = command_cases(photo, depth, Path(name))
                else:
                    timed = api_cases(photo, depth, Path(name))
                    rows = ((case, milliseconds(work, repeats), None) for case, work in timed)
                for case, taken, peak in rows:
                    figures = (
                        f"{taken:.0f}",
                        f"{taken / yardstick:.1f}",
                        f"{peak:.0f}" if peak else "",
                    )
                    print_row("{}x{}".format(*size), case, *figures)


if __name__ == "__main__":
    main()
