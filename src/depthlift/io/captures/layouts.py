"""Recognising a capture by its layout, in a folder or a ZIP."""

import shutil
import weakref
import zipfile
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp

from depthlift.core.errors import InputError, reading
from depthlift.io.captures.arkitscenes import open_arkitscenes
from depthlift.io.captures.contents import Contents
from depthlift.io.captures.plain import open_plain, pair_up
from depthlift.io.captures.polycam import open_polycam
from depthlift.io.captures.record3d import open_record3d
from depthlift.io.captures.scanner3d import open_scanner3d
from depthlift.io.captures.seven_scenes import open_seven_scenes
from depthlift.io.captures.stray import open_stray
from depthlift.io.captures.tum import open_tum
from depthlift.io.pairing import files_in

LAYOUTS = (
    open_scanner3d,
    open_stray,
    open_record3d,
    open_polycam,
    open_arkitscenes,
    open_tum,
    open_seven_scenes,
    open_plain,
)


def open_contents(source: Path, depths: Path | None, cleanup: ExitStack) -> Contents:
    """An app's export; or, with `depths`, two files, folders or patterns."""
    if depths is not None:
        return pair_up(files_in(source), files_in(depths))
    with reading(source, "the capture"):
        root = source
        if not source.is_dir():
            root = _unzip(source, _scratch_folder(cleanup))
        root = _innermost(root)
        contents = next(filter(None, (layout(root) for layout in LAYOUTS)), None)
    if contents is None or len(contents.shots) == len(contents.depth_only):
        raise InputError(f"{source} holds no frames in a known layout: give photos and depths")
    return contents


def _scratch_folder(cleanup: ExitStack) -> Path:
    """Removed when `cleanup` is closed or dropped."""
    folder = mkdtemp(prefix="depthlift-")
    cleanup.callback(weakref.finalize(cleanup, shutil.rmtree, folder, ignore_errors=True))
    return Path(folder)


def _unzip(archive: Path, folder: Path) -> Path:
    if archive.is_file() and not zipfile.is_zipfile(archive):
        raise ValueError("it is neither a folder nor a whole ZIP; for one frame, give PHOTO DEPTH")
    with zipfile.ZipFile(archive) as file:
        if sum(entry.file_size for entry in file.infolist()) > shutil.disk_usage(folder).free:
            raise ValueError(f"there is no room to unpack it in {folder.parent}")
        file.extractall(folder)
    return folder


def _innermost(root: Path) -> Path:
    """Archives tend to wrap their contents in a folder."""
    entries = [path for path in root.iterdir() if not path.name.startswith((".", "__MACOSX"))]
    return _innermost(entries[0]) if len(entries) == 1 and entries[0].is_dir() else root
