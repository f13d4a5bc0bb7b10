"""Time and peak memory through the API and the command line. Each case has a process of its own.

Times are also given in J: OpenCV's joint bilateral filter at the same size, in the same run. It
needs scikit-image, and opencv-contrib-python-headless in place of opencv-python-headless.

python -m benchmarks.speed
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

import depthlift
from benchmarks.frames import Sizes, frame, write_frames, write_rig
from benchmarks.timing import command, milliseconds, peak_megabytes, print_head, print_row
from depthlift.align.rig import Rig
from depthlift.align.tracker import Tracker
from depthlift.core.resample import resize_bicubic, resize_nearest
from depthlift.evaluation.classical import triangulation
from depthlift.pipeline.lifter import PATIENCE

SENSORS = [
    Sizes((640, 480), (80, 60)),
    Sizes((640, 480), (640, 480)),
    Sizes((1920, 1440), (256, 192)),
    Sizes((4032, 3024), (256, 192)),
]
CASES = {
    "lift": ["", "align off", "holes", "points", "drift", "calibration", "sequence"],
    "lift-fast": ["", "align off", "sequence"],
    "lift-large": [""],
}
# The frames of a capture, by the photo's width.
CAPTURES = {640: 60, 1920: 20}


def repeats(sizes):
    return 7 if sizes.photo[0] < 1000 else 3


def yardstick(sizes):
    photo, depth = frame(sizes)
    images = photo.astype(np.float32), resize_bicubic(depth, sizes.photo)
    work = partial(cv2.ximgproc.jointBilateralFilter, *images, 9, 25, 4)
    return milliseconds(work, repeats(sizes)), peak_megabytes()


def classical(sizes, name):
    """What users would pick instead, on depth with holes."""
    photo, depth = frame(sizes, "holes")
    if name == "triangulation":
        return milliseconds(partial(triangulation, photo, depth), 3), peak_megabytes()

    def smooth():
        weight = resize_nearest(np.float32(depth > 0), sizes.photo)
        planes = np.dstack([resize_nearest(depth, sizes.photo), weight, weight])
        planes = cv2.ximgproc.fastGlobalSmootherFilter(photo, planes, 30, 8)
        return planes[..., 0] / (planes[..., 1] + 1e-9)

    return milliseconds(smooth, repeats(sizes)), peak_megabytes()


def self_alignment(sizes):
    read = depthlift.read_frame(*frame(sizes, "drift"))
    return milliseconds(lambda: Tracker().update(read, Rig.of(read))), peak_megabytes()


def api(sizes, model, case, folder):
    lift, images = depthlift.load(model), frame(sizes, case)
    if case == "sequence":
        # One search, and the frames that are only checked.
        stream, count = lift.stream(), PATIENCE + 1
        cycle = milliseconds(
            lambda: all(stream(*images) for _ in range(count)), repeats(sizes) // 3
        )
        return cycle / count, peak_megabytes()
    options = {
        "align off": {"align": "off"},
        "calibration": {"calibration": write_rig(folder / "rig.json", sizes)},
        "depth frame": {"frame": "depth"},
    }
    work = partial(lift, *images, **options.get(case, {}))
    return milliseconds(work, repeats(sizes)), peak_megabytes()


def apart(work, *arguments):
    """A child inherits its parent's peak memory, so the parent must never hold a frame."""
    with ProcessPoolExecutor(1) as child:
        return child.submit(work, *arguments).result()


def measure(sizes, folder):
    for name in "OpenCV's fast global smoother", "triangulation":
        yield name, *apart(classical, sizes, name)
    for model, cases in CASES.items():
        for case in (case for case in cases if case != "points" or sizes.photo == sizes.depth):
            yield f"{model}, {case}".strip(", "), *apart(api, sizes, model, case, folder)
    yield "self-alignment alone", *apart(self_alignment, sizes)
    if sizes.photo != sizes.depth:
        yield "lift-bicubic", *apart(api, sizes, "lift-bicubic", "", folder)
    if sizes == SENSORS[0]:
        for model in "c2pd-lite", "momnet-t":
            yield model, *apart(api, sizes, model, "depth frame", folder)

    apart(write_frames, folder / "one", sizes, 1)
    pair = folder / "one" / "0.jpg", folder / "one" / "0_depth.png"
    yield (
        "command",
        *np.median([command("upsample", *pair, "-o", folder / "out.png") for _ in range(3)], 0),
    )
    yield "command, page", *command("upsample", *pair, "-o", folder / "out.html")
    if count := CAPTURES.get(sizes.photo[0]):
        apart(write_frames, folder / "capture", sizes, count)
        total, peak = command("upsample", folder / "capture", "-o", folder / "out")
        yield "command, a capture's frame", total / count, peak


def main():
    print_head("sizes", "case", "ms", "J", "peak MB")
    for sizes in SENSORS:
        joint_bilateral, _ = apart(yardstick, sizes)
        print_row(sizes, "J", f"{joint_bilateral:.0f}", "1", "")
        with TemporaryDirectory() as folder:
            for case, taken, peak in measure(sizes, Path(folder)):
                share = taken / joint_bilateral
                print_row(sizes, case, f"{taken:.0f}", f"{share:.2f}", f"{peak:.0f}")


if __name__ == "__main__":
    main()
