"""Whole jobs through the command, at one length and at ten times it: seconds and peak memory.

The scan is the example's five frames, walked to and fro. Each case has a process of its own.

python -m benchmarks.jobs
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import command, print_head, print_row

EXAMPLE = Path(__file__).parents[1] / "examples" / "scan"
WALK = 0, 1, 2, 3, 4, 3, 2, 1
LENGTHS = 5, 50


def write_walk(folder, length):
    folder.mkdir()
    for number in range(length):
        for path in EXAMPLE.glob(f"*_{WALK[number % len(WALK)]:05}.*"):
            shutil.copy(path, folder / f"{path.name[:6]}{number:05}{path.suffix}")


def cases(root):
    scan, alone = root / "scan", "--single-frames"
    yield "single frames", "upsample", scan, "-o", root / "alone", alone
    yield "a scan", "upsample", scan, "-o", root / "out"
    yield "the mesh of its folder", "mesh", root / "out", "-o", root / "mesh.ply", "--voxel", 0.02
    yield "single frames, merged", "upsample", scan, "-o", root / "all.ply", alone
    yield "single frames, the page", "upsample", scan, "-o", root / "all.html", alone
    yield "single frames, to MCAP", "upsample", scan, "-o", root / "all.mcap", alone
    topic = "--depth-topic", "/depthlift/depth", "--photo-topic", "/depthlift/color/compressed"
    yield (
        "single frames, from that MCAP",
        "upsample",
        root / "all.mcap",
        "-o",
        root / "again",
        alone,
        *topic,
    )


def main():
    found = {}
    for length in LENGTHS:
        with TemporaryDirectory() as root:
            write_walk(Path(root, "scan"), length)
            for name, *arguments in cases(Path(root)):
                found.setdefault(name, []).append(command(*arguments))
    print_head("job", *(f"{length} frames" for length in LENGTHS), "growth in time")
    for name, runs in found.items():
        cells = (f"{taken / 1000:.1f} s, {peak:.0f} MB" for taken, peak in runs)
        print_row(name, *cells, f"{runs[1][0] / runs[0][0]:.1f}")


if __name__ == "__main__":
    main()
