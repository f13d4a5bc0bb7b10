"""TUM RGB-D: PNGs named by their time, in rgb/ and depth/ or side by side, and groundtruth.txt."""

import re
from pathlib import Path

import numpy as np

from depthlift.core.camera import Calibration, Camera
from depthlift.io.contents import Contents, existing, shots_of
from depthlift.io.images import is_colour
from depthlift.io.poses import SAME_MOMENT, from_quaternion, nearest_in_time
from depthlift.io.shots import Shot
from depthlift.io.tables import read_numbers

UNIT = 1 / 5000
# The set's default for depth that is registered to the photo.
CAMERA = Camera(640, 480, 525, 525, 319.5, 239.5)


def open_tum(root: Path) -> Contents | None:
    photos, depths, loose = (_timed(root / folder) for folder in ("rgb", "depth", "."))
    if not depths:
        photos = [path for path in loose if is_colour(path)]
        depths = sorted(set(loose) - set(photos))
    if not (photos and depths):
        return None
    times = np.array([float(path.stem) for path in depths])
    partners = {photo: nearest_in_time(times, float(photo.stem), SAME_MOMENT) for photo in photos}
    paired = {photo: depths[index] for photo, index in partners.items() if index is not None}
    path = existing(root / "groundtruth.txt")
    track = None if path is None else read_numbers(path)

    alone = set(depths) - set(paired.values())

    def shot(frame: Path) -> Shot:
        time, pose = float(frame.stem), None
        if track is not None:
            row = nearest_in_time(track[:, 0], time, SAME_MOMENT)
            pose = None if row is None else from_quaternion(track[row, 1:4], track[row, 4:])
        photo, depth = (photos[0], frame) if frame in alone else (frame, paired[frame])
        cameras = Calibration(photo=CAMERA)
        return Shot(photo, depth, cameras=cameras, pose=pose, time=time, depth_unit=UNIT)

    return Contents("TUM RGB-D", shots_of([*paired, *alone], shot), {path.stem for path in alone})


def _timed(folder: Path) -> list[Path]:
    """Other tools name frames by their time too, but the set dates from 2011 and 2012."""
    return sorted(p for p in folder.glob("*.png") if re.fullmatch(r"13[0-5]\d{7}\.\d+", p.stem))
