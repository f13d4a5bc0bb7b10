"""Plain photos and depth maps, paired by name or number: in two places, or in one folder."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from depthlift.core.errors import InputError
from depthlift.io.contents import Contents, existing
from depthlift.io.pairing import PHOTO_FOLDERS, FileMatcher, files_in, images_among, subfolder
from depthlift.io.shots import Shot

OPEN3D_INTRINSICS = "intrinsic.json"


def open_plain(root: Path) -> Contents | None:
    photos, depths = subfolder(root, PHOTO_FOLDERS), subfolder(root, ("depth", "depths"))
    calibration = existing(root / OPEN3D_INTRINSICS)
    if photos and depths:
        return pair_up(files_in(photos), files_in(depths), calibration)
    files = images_among(root.iterdir())
    depth_files = [path for path in files if "depth" in path.stem.lower()]
    others = [p for p in files if "depth" not in p.stem.lower() and "conf" not in p.stem.lower()]
    return pair_up(others, depth_files, calibration) if others and depth_files else None


def pair_up(
    photos: Sequence[Path], depths: Sequence[Path], calibration: Path | None = None
) -> Contents:
    matcher = FileMatcher(depths)

    def shot(photo: Path) -> Shot:
        depth = depths[0] if len(photos) == len(depths) == 1 else matcher.match(photo.stem)
        return Shot(photo, depth, calibration=calibration)

    shots = {photo.stem: partial(shot, photo) for photo in photos}
    if len(shots) < len(photos):
        raise InputError(
            "two photos differ only in their folder or suffix, and would share a result"
        )
    return Contents("plain files", dict(shots))
