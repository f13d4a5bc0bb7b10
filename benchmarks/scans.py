"""What several views gain over single frames, on scans with exact truth.

A scan is a folder with `capture`, and `truth` with a PNG in mm for each frame and `poses.txt`.
Given the furniture's folder instead, it generates scans that nothing was tuned on.

python -m benchmarks.scans SCAN_OR_FURNITURE ...
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import depthlift
from benchmarks.generated_scans import write_scan
from benchmarks.timing import print_head, print_row
from depthlift.io.maps import read_map
from depthlift.synthetic.worlds.catalogue import Catalogue

SEEDS = range(4)


def maps(folder):
    return np.array([read_map(path) for path in sorted(folder.glob("*.png"))], np.float32)


def measure(scan, single_frames):
    """The mean relative error; the same on what moves; the cameras' error in mm; and seconds."""
    with TemporaryDirectory() as out:
        start = time.perf_counter()
        report = depthlift.upsample_capture(scan / "capture", out, single_frames=single_frames)
        taken = time.perf_counter() - start
        errors = np.abs(maps(Path(out, "depth")) / maps(scan / "truth").clip(1) - 1).clip(max=1)
    moving = maps(scan / "moving") > 0
    poses = [record.pose for record in report.records.values()]
    misses = (poses - np.loadtxt(scan / "truth" / "poses.txt").reshape(-1, 4, 4))[:, :3, 3]
    on_moving = errors[moving].mean() if moving.any() else np.nan
    return errors.mean(), on_moving, 1000 * np.linalg.norm(misses, axis=1).mean(), taken


def scans_in(folder, scratch):
    if (folder / "capture").is_dir():
        yield folder
        return
    catalogue = Catalogue(folder)
    for seed in SEEDS:
        write_scan(catalogue, seed, scratch / f"generated {seed}")
        yield scratch / f"generated {seed}"


def main(*folders):
    print_head("scan", "error", "of single frames'", "on what moves", "pose error, mm", "time")
    with TemporaryDirectory() as scratch:
        for scan in (scan for folder in folders for scan in scans_in(Path(folder), Path(scratch))):
            alone, helped = measure(scan, True), measure(scan, False)
            error, moving, _, taken = np.divide(helped, alone)
            poses = f"{alone[2]:.1f} to {helped[2]:.1f}"
            print_row(
                scan.name,
                f"{helped[0]:.2%}",
                f"{error:.2f}",
                f"{moving:.2f}",
                poses,
                f"{taken:.1f}",
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
