"""Telling the user of camera and pose files that a capture holds, but that were not understood."""

import re
from collections.abc import Sequence
from pathlib import Path

from depthlift.core.frame import Frame
from depthlift.io.pairing import SUFFIXES

CAMERA_NAMES = re.compile(r"intrinsic|calib|cam|^k\.|param|metadata|transforms|sparse|colmap")
POSE_NAMES = re.compile(r"pose|traj|odom|ground_?truth|transforms|extrinsic|sparse|colmap")
MOST_NAMED = 3


def unused_files(folder: Path, frames: Sequence[Frame]) -> list[str]:
    """A note on each kind of file that the frames show no sign of."""
    images = SUFFIXES - {".npy", ".npz", ".bin"}
    names = sorted(path.name for path in folder.iterdir() if path.suffix.lower() not in images)
    notes = []
    if not any(frame.calibration.photo or frame.calibration.depth for frame in frames):
        notes += _note(names, CAMERA_NAMES, "no camera was read from {}: name it as `calibration`")
    if all(frame.pose is None for frame in frames):
        notes += _note(names, POSE_NAMES, "no pose was read from {}")
    return notes


def _note(names: Sequence[str], pattern: re.Pattern[str], template: str) -> list[str]:
    found = [name for name in names if pattern.search(name.lower()) and not name.startswith(".")]
    more = " and others" if len(found) > MOST_NAMED else ""
    return [template.format(", ".join(found[:MOST_NAMED]) + more)] if found else []
