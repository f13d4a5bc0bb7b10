"""ARKitScenes: a folder for each stream, whose files are named by their time. Any may be absent."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from depthlift.core.camera import Calibration
from depthlift.io.contents import MILLIMETRE, Contents, existing, pinhole, shots_of
from depthlift.io.poses import SAME_MOMENT, from_world_to_camera, interpolated, nearest_in_time
from depthlift.io.shots import Shot
from depthlift.io.tables import read_numbers

# All show one camera's view, the largest first.
PHOTO_STREAMS = ("wide", "vga_wide", "lowres_wide")


def open_arkitscenes(root: Path) -> Contents | None:
    stream = next((name for name in PHOTO_STREAMS if any(root.glob(f"{name}/*.png"))), None)
    depths = set(_visible(root.glob("lowres_depth/*.png")))
    if not (stream and depths):
        return None
    photos = _visible(root.glob(f"{stream}/*.png"))
    lenses = (_visible(root.glob(f"{n}_intrinsics/*.pincam")) for n in (stream, *PHOTO_STREAMS))
    depth_at, lens_at = _by_time(depths), _by_time(next(filter(None, lenses), []), np.inf)
    paired = {photo: depth for photo in photos if (depth := depth_at(_time(photo)))}
    alone = depths - set(paired.values())
    path = existing(root / "lowres_wide.traj")
    track = read_numbers(path) if path else np.empty((0, 7))

    def pose_at(row: int) -> np.ndarray | None:
        return from_world_to_camera(track[row, 1:4], track[row, 4:])

    def shot(frame: Path) -> Shot:
        cameras, time = Calibration(), _time(frame)
        if pincam := lens_at(time):
            width, height, *lens = read_numbers(pincam)[0]
            cameras = Calibration(photo=pinhole((width, height), *lens))
        photo, depth = (photos[0], frame) if frame in alone else (frame, paired[frame])
        return Shot(
            photo,
            depth,
            confidence=existing(root / "confidence" / depth.name),
            cameras=cameras,
            pose=interpolated(track[:, 0], pose_at, time) if path else None,
            time=time,
            depth_unit=MILLIMETRE,
        )

    lacking = len(photos) - len(paired)
    notes = [f"{lacking} of {len(photos)} photos have no depth map"] if lacking else []
    shots = shots_of([*paired, *alone], shot)
    return Contents("ARKitScenes", shots, {depth.stem for depth in alone}, notes)


def _visible(paths: Iterable[Path]) -> list[Path]:
    return sorted(path for path in paths if not path.name.startswith("."))


def _time(path: Path) -> float:
    return float(path.stem.split("_")[-1])


def _by_time(paths: Iterable[Path], reach: float = SAME_MOMENT) -> Callable[[float], Path | None]:
    """Finds the nearest in time."""
    files = sorted(paths)
    times = np.array([_time(path) for path in files])

    def nearest(time: float) -> Path | None:
        index = nearest_in_time(times, time, reach) if files else None
        return None if index is None else files[index]

    return nearest
