"""Whether print becomes relief, or flat things move, on an iPhone's scan of printed boards.

The capture is frames 30 to 38 of the 3d Scanner App sample in pwais/psegs-ios-lidar-ext.

python -m benchmarks.boards FOLDER [MODEL ...]
"""

import sys
from pathlib import Path

import numpy as np

import depthlift
from benchmarks.timing import print_head, print_row
from depthlift.evaluation.reliability import roughness, surface_shift

FRAMES = ("00030", "00033", "00036")
BOARDS = np.s_[340:700, 800:1380], np.s_[410:620, 280:540]


def main(folder, *models):
    files = [(Path(folder, f"frame_{n}.jpg"), Path(folder, f"depth_{n}.png")) for n in FRAMES]
    given = [depthlift.upsample(*pair, model="bicubic").depth for pair in files]
    print_head("model", "roughness of each board, mm", "shift of smooth surfaces")
    for model in ("bicubic", *(models or ("lift", "lift-fast"))):
        results = [depthlift.upsample(*pair, model=model) for pair in files]
        boards = (
            np.mean([roughness(result.depth[board]) for result in results]) for board in BOARDS
        )
        shifts = [surface_shift(r.depth, g, r.valid) for r, g in zip(results, given, strict=True)]
        print_row(model, ", ".join(f"{mm:.3f}" for mm in boards), f"{np.mean(shifts):.3%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
