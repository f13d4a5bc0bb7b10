"""Pairing the files of two folders, by name or by the numbers in their names."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

from depthlift.core.errors import InputError

SUFFIXES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".pfm", ".pgm", ".npy", ".dpt"}


def files_in(place: Path) -> list[Path]:
    """The images in a folder, or those that match a pattern, with frame 9 before frame 10."""
    if place.is_file():
        return [place]
    found = place.iterdir() if place.is_dir() else map(Path, glob.glob(str(place)))  # noqa: PTH207
    paths = [p for p in found if p.suffix.lower() in SUFFIXES and not p.name.startswith(".")]
    if not paths:
        raise InputError(f"there is no image at {place}")
    return sorted(paths, key=lambda path: (_numbers(path.stem), path))


def partners(names: Sequence[str], place: Path) -> list[Path]:
    """For each name, the file at `place` that has that name or, failing that, its numbers."""
    by_key: dict[object, list[Path]] = {}
    for path in files_in(place):
        for key in (path.stem, _numbers(path.stem)):
            by_key.setdefault(key, []).append(path)
    found = []
    for name in names:
        matches = by_key.get(name) or by_key.get(_numbers(name) or None, [])
        if len(matches) != 1:
            amount = "more than one file" if matches else "no file"
            raise InputError(f"{amount} in {place} pairs with {name}, by name or by number")
        found += matches
    return found


def frame_pairs(photos: Path, depths: Path) -> list[tuple[Path, Path]]:
    """Two files, or each photo of a folder or pattern with its depth map."""
    if photos.is_file() and depths.is_file():
        return [(photos, depths)]
    files = files_in(photos)
    return list(zip(files, partners([path.stem for path in files], depths), strict=True))


def _numbers(name: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", name)))
