"""Recognising a capture by its layout, in a folder or a ZIP."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from depthlift.core.errors import InputError, reading
from depthlift.io.captures.arkitscenes import open_arkitscenes
from depthlift.io.captures.capture import Capture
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


@contextmanager
def open_capture(source: Path, depths: Path | None = None) -> Iterator[Capture]:
    """An app's export; or, with `depths`, two files, folders or patterns."""
    if depths is not None:
        yield pair_up(files_in(source), files_in(depths))
        return
    with ExitStack() as cleanup:
        with reading(source, "the capture"):
            root = source
            if not source.is_dir():
                root = _unzip(source, Path(cleanup.enter_context(TemporaryDirectory())))
            root = _innermost(root)
            capture = next(filter(None, (layout(root) for layout in LAYOUTS)), None)
        if capture is None or not capture.shots:
            raise InputError(f"{source} holds no frames in a known layout: give PHOTOS DEPTHS")
        yield capture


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
