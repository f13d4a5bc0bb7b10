"""Finding image files, and pairing them by name or by the numbers in their names."""

import glob
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from depthlift.core.errors import InputError
from depthlift.io.array_files import READERS
from depthlift.io.images import HEIF_SUFFIXES

PHOTO_SUFFIXES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", *HEIF_SUFFIXES}
SUFFIXES = {*PHOTO_SUFFIXES, ".pfm", ".pgm", *READERS}
PHOTO_FOLDERS = ("rgb", "color", "colour", "photo", "photos", "images")
_ROLES = re.compile(r"depth(16\b)?|rgb|colou?r|photo|image|img|frame|[^a-z\d]")


def is_many(place: Path) -> bool:
    """Whether this is a folder or a pattern, and not one file."""
    return place.is_dir() or (not place.exists() and bool(re.search(r"[*?]", str(place))))


def is_photo(place: Path) -> bool:
    return place.suffix.lower() in PHOTO_SUFFIXES and not is_many(place)


def files_under(place: Path) -> list[Path]:
    """Every file that a file, a folder or a pattern stands for."""
    return list(place.rglob("*")) if place.is_dir() else [place, *_matching(place)]


def files_in(place: Path) -> list[Path]:
    """The images in a folder, or those that match a pattern."""
    if place.is_file():
        return [place]
    paths = images_among(place.iterdir() if place.is_dir() else _matching(place))
    if not paths:
        raise InputError(f"there is no image at {place}")
    return paths


def images_among(paths: Iterable[Path]) -> list[Path]:
    return in_order(path for path in paths if path.suffix.lower() in SUFFIXES)


def in_order(paths: Iterable[Path]) -> list[Path]:
    """Frame 9 before frame 10, and without hidden files."""
    visible = (path for path in paths if not path.name.startswith("."))
    return sorted(visible, key=lambda path: (_numbers(path.stem), path))


def subfolder(root: Path, names: Sequence[str]) -> Path | None:
    return next((path for path in sorted(root.glob("*/")) if path.name.lower() in names), None)


class FileMatcher:
    """Finds the file with a given name; else with that name, words like "depth" aside; else with
    its numbers."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._folder = files[0].parent
        self._by_key: dict[object, list[Path]] = {}
        for path in files:
            for key in _keys(path.stem):
                self._by_key.setdefault(key, []).append(path)

    def match(self, name: str) -> Path:
        matches = next((self._by_key[key] for key in _keys(name) if key in self._by_key), [])
        if len(matches) != 1:
            amount = "more than one file" if matches else "no file"
            raise InputError(f"{amount} in {self._folder} pairs with {name}, by name or by number")
        return matches[0]


def _matching(pattern: Path) -> Iterable[Path]:
    return map(Path, glob.glob(str(pattern)))  # noqa: PTH207


def _keys(name: str) -> list[object]:
    keys = name, _ROLES.sub("", name.lower()), _numbers(name)
    return [(rank, key) for rank, key in enumerate(keys) if key]


def _numbers(name: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", name)))
