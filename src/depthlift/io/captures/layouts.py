"""Recognising a capture by its layout, in a folder or a ZIP."""

from dataclasses import replace
from pathlib import Path

from depthlift.core.errors import InputError, reading
from depthlift.core.options import ReadOptions
from depthlift.io.captures.archives import has_capital_suffixes, mirror, unzip
from depthlift.io.captures.arkitscenes import open_arkitscenes
from depthlift.io.captures.nerfstudio import open_nerfstudio
from depthlift.io.captures.plain import open_plain, pair_up
from depthlift.io.captures.polycam import open_polycam
from depthlift.io.captures.record3d import open_record3d
from depthlift.io.captures.scanner3d import open_scanner3d
from depthlift.io.captures.scannet import open_scannet
from depthlift.io.captures.seven_scenes import open_seven_scenes
from depthlift.io.captures.stray import open_stray
from depthlift.io.captures.tum import open_tum
from depthlift.io.contents import Contents
from depthlift.io.pairing import files_in
from depthlift.io.recordings.formats import open_recording
from depthlift.io.scratch import Scratch

APPS = (
    open_scanner3d,
    open_stray,
    open_record3d,
    open_polycam,
    open_arkitscenes,
    open_scannet,
    open_tum,
    open_seven_scenes,
    open_nerfstudio,
)


def open_contents(
    source: Path, depths: Path | None, options: ReadOptions, scratch: Scratch
) -> Contents:
    """An app's export or a recording; or, with `depths`, two files, folders or patterns."""
    if depths is not None:
        siblings = source.is_dir() and source.resolve().parent == depths.resolve().parent
        contents = pair_up(files_in(source), files_in(depths))
        return replace(contents, folder=source.resolve().parent if siblings else None)
    with reading(source, "the capture"):
        if not source.is_dir():
            source.stat()
            found = open_recording(source, options, scratch)
            found = found or _in_folder(unzip(source, scratch.folder(source)), options, scratch)
        elif has_capital_suffixes(source):
            found = _in_folder(mirror(source, scratch.folder(source)), options, scratch)
        else:
            found = _in_folder(source, options, scratch)
    if found is None or len(found.shots) == len(found.depth_only):
        raise InputError(f"{source} holds no frames in a known layout: give photos and depths")
    return found


def _in_folder(root: Path, options: ReadOptions, scratch: Scratch) -> Contents | None:
    """Any app's layout, at any level of wrapping, comes before loose files and recordings."""
    levels = _wrapped(root)
    for folder in levels:
        if found := next(filter(None, (open_app(folder) for open_app in APPS)), None):
            return replace(found, folder=folder)
    for folder in levels:
        if found := open_plain(folder) or open_recording(folder, options, scratch):
            return replace(found, folder=folder)
    return None


def _wrapped(root: Path) -> list[Path]:
    """Archives tend to wrap their contents in a folder, perhaps with a README beside it."""
    inner = [p for p in root.iterdir() if p.is_dir() and not p.name.startswith((".", "__MACOSX"))]
    return [root, *_wrapped(inner[0])] if len(inner) == 1 and not root.is_symlink() else [root]
