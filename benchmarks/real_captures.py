"""What a score hides, on real captures with no truth: curtains behind edges, and wavy walls.

The folder holds `3dscanner-chair`, from laanlabs/3dScannerApp_samples, and `realsense-unaligned`,
from thanhlong103/rgbd-alignment.

python -m benchmarks.real_captures FOLDER [MODEL ...]
"""

import sys
from pathlib import Path

import cv2
import numpy as np

import depthlift
from benchmarks.timing import print_head, print_row
from depthlift.evaluation.classical import global_smoother
from depthlift.evaluation.reliability import roughness

# A pixel is strung across an edge if it lies in the middle three fifths of a step of over 15%.
WINDOW, STEP, MARGIN = np.ones((15, 15), np.uint8), 0.15, 0.2
# A plain wall, a wall with posters, a door, and the side of a counter.
PLANES = (
    np.s_[90:230, 260:380],
    np.s_[90:230, 195:260],
    np.s_[210:310, 90:180],
    np.s_[280:400, 440:620],
)


def strung(result):
    depth = result.depth
    near, far = cv2.erode(np.where(result.valid, depth, np.inf), WINDOW), cv2.dilate(depth, WINDOW)
    edge = result.valid & (far > (1 + STEP) * near)
    return np.sum(np.abs((depth - near)[edge] / (far - near)[edge] - 0.5) < 0.5 - MARGIN)


def flatness(depth):
    return ", ".join(f"{roughness(depth[plane]):.0f}" for plane in PLANES)


def main(folder, *models):
    chair, room = Path(folder, "3dscanner-chair"), Path(folder, "realsense-unaligned")
    pairs = [(chair / f"frame_{n}.jpg", chair / f"depth_{n}.png") for n in ("00000", "00024")]
    print_head("method", "pixels strung across edges, of bicubic's", "roughness of four planes, mm")
    counts = {}
    for model in ("bicubic", *(models or ("lift", "lift-fast", "lift-large"))):
        lift = depthlift.load(model)
        counts[model] = sum(strung(lift(*pair)) for pair in pairs)
        files = room / "color.png", room / "depth.png"
        walls = lift(*files, calibration=room / "camera_params.json", fill="all")
        print_row(model, f"{counts[model] / counts['bicubic']:.2f}", flatness(walls.depth))
    print_row("fast global smoother", "", flatness(global_smoother(walls.photo, walls.corrected)))


if __name__ == "__main__":
    main(*sys.argv[1:])
