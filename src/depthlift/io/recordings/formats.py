"""Recognising a recording."""

from pathlib import Path

from depthlift.core.errors import needs_extra
from depthlift.core.options import ReadOptions
from depthlift.io.contents import Contents
from depthlift.io.pairing import in_order
from depthlift.io.recordings.azure import open_azure
from depthlift.io.scratch import Scratch

ROS2_SUFFIXES = (".mcap", ".db3")
# A ROS 1 bag is named .bag.active until its recorder has closed it.
SUFFIXES = (".mkv", ".bag", ".active", *ROS2_SUFFIXES)


def open_recording(path: Path, options: ReadOptions, scratch: Scratch) -> Contents | None:
    """A recording; a ROS 2 bag's folder; or a folder with just one recording in it."""
    files = in_order(path.iterdir()) if path.is_dir() else [path]
    if parts := [file for file in files if set(file.suffixes) & set(ROS2_SUFFIXES)]:
        return _open_bag(path, parts, options, scratch)
    files = [file for file in files if file.suffix.lower() in SUFFIXES]
    if len(files) != 1:
        return None
    if files[0].suffix.lower() == ".mkv":
        return open_azure(files[0], scratch)
    return _open_bag(files[0], files, options, scratch)


def _open_bag(path: Path, parts: list[Path], options: ReadOptions, scratch: Scratch) -> Contents:
    with needs_extra("ros", "reading a bag"):
        from depthlift.io.recordings.bag import Bag
        from depthlift.io.recordings.realsense import is_realsense, open_realsense
        from depthlift.io.recordings.ros import open_ros
    bag = Bag(path, parts, scratch)
    return open_realsense(bag, options) if is_realsense(bag) else open_ros(bag, options)
