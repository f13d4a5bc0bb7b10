"""Azure Kinect's .mkv: a colour track, a depth track, and the factory calibration attached."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from depthlift.core.errors import needs_extra
from depthlift.io.calibrations.azure import from_azure
from depthlift.io.calibrations.files import from_fields
from depthlift.io.contents import MILLIMETRE, Contents, Header
from depthlift.io.images import check_size
from depthlift.io.recordings.moments import SECOND, Moment, recorded
from depthlift.io.scratch import Scratch
from depthlift.io.shots import Shot


class Track:
    """Every frame stands alone, so those that are passed over are not decoded."""

    def __init__(self, path: Path, title: str, scratch: Scratch) -> None:
        with needs_extra("formats", "reading an Azure Kinect's recording"):
            import av
        self._open = lambda: av.open(path)
        self.container = scratch.enter_context(self._open())
        found = [s for s in self.container.streams.video if s.metadata.get("title") == title]
        if not found:
            raise ValueError(f"it has no {title} track, as an Azure Kinect records")
        self._stream = found[0]
        self.size = self._stream.codec_context.width, self._stream.codec_context.height
        check_size(*self.size, f"the {title} track")
        self.stamps = [int(p.pts * p.time_base * SECOND) for p in self._read()]
        self._packets, self._next = self._read(), 0

    def frame(self, number: int, pixel_format: str) -> np.ndarray:
        if number < self._next:
            self._packets, self._next = self._read(), 0
        for packet in self._packets:
            self._next += 1
            if self._next > number:
                return packet.decode()[0].to_ndarray(format=pixel_format)
        raise ValueError("the recording ends before it")

    def _read(self) -> Iterator[Any]:
        with self._open() as container:
            yield from (p for p in container.demux(self._stream.index) if p.size)


def open_azure(path: Path, scratch: Scratch) -> Contents:
    photos, depths = Track(path, "COLOR", scratch), Track(path, "DEPTH", scratch)
    attached = {file.name: file.data for file in depths.container.streams.attachments}
    factory = json.loads(attached["calibration.json"].rstrip(b"\0"))
    cameras = from_fields(from_azure(factory, photos.size, depths.size))

    def shot(moment: Moment) -> Shot:
        return Shot(
            photos.frame(moment.photo, "rgb24"),
            depths.frame(moment.depth, "gray16be"),
            cameras=cameras,
            time=depths.stamps[moment.depth] / SECOND,
            depth_unit=MILLIMETRE,
        )

    return recorded(
        "Azure Kinect",
        [Header(stamp, "rgb_camera_link") for stamp in photos.stamps],
        [Header(stamp, "depth_camera_link") for stamp in depths.stamps],
        shot,
        _is_cut_off(path),
    )


def _is_cut_off(path: Path) -> bool:
    """Matroska's one segment starts with its length, which is filled in when the file is closed."""
    with path.open("rb") as file:
        head = file.read(256)
    start = head.index(bytes.fromhex("18538067")) + 4
    width = 9 - head[start].bit_length()
    length = int.from_bytes(head[start : start + width]) - 2 ** (7 * width)
    return length == 0 or start + width + length > path.stat().st_size
