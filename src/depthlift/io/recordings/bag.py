"""The messages of a ROS 1 bag, a ROS 2 bag or an MCAP file, by topic."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.typesys import Stores, get_typestore

from depthlift.io.contents import Header
from depthlift.io.recordings.mending import mend
from depthlift.io.recordings.moments import SECOND
from depthlift.io.scratch import Scratch

IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO, TRANSFORMS = "sensor_msgs/msg/CameraInfo", "tf2_msgs/msg/TFMessage"


class Bag:
    """`parts` are the files of the bag at `path`. `cut_off` is whether any of them ends early."""

    def __init__(self, path: Path, parts: list[Path], scratch: Scratch) -> None:
        self.cut_off = False
        described = (path / "metadata.yaml").exists()
        try:
            self._reader = scratch.enter_context(_reader([path] if described else parts))
        except Exception:
            copies = [mend(part, scratch.folder()) for part in parts]
            self._reader = scratch.enter_context(_reader([copy.path for copy in copies]))
            self.cut_off = any(copy.cut_off for copy in copies)

    def topics(self, *types: str) -> list[str]:
        """Those with a message of one of these types, or of any."""
        used = (c for c in self._reader.connections if c.msgcount)
        return sorted({c.topic for c in used if not types or c.msgtype in types})

    def messages(self, topic: str, logged: int | None = None) -> Iterator[tuple[int, Any]]:
        """Each with the time at which it was logged; or only those that were logged then."""
        connections = [c for c in self._reader.connections if c.topic == topic]
        span = () if logged is None else (logged, logged + 1)
        for connection, time, raw in self._reader.messages(connections, *span):
            yield time, self._decode(raw, connection.msgtype)

    def first(self, topic: str) -> Any:
        if topic not in self.topics():
            raise KeyError(topic)
        return next(self.messages(topic))[1]

    def _decode(self, raw: bytes, kind: str) -> Any:
        try:
            return self._reader.deserialize(raw, kind)
        except AnyReaderError:
            if kind != IMAGE:
                raise
            # Later RealSense SDKs append the depth's unit, which the definition does not mention.
            return self._reader.deserialize(raw[:-4], kind)


class Entry(NamedTuple):
    header: Header
    logged: int


class StampedTopic:
    """A topic's messages, in the order of their stamps. Only an index is kept in memory."""

    def __init__(self, bag: Bag, topic: str) -> None:
        self._bag, self.topic = bag, topic
        self._entries = sorted(Entry(header_of(m, t), t) for t, m in bag.messages(topic))
        self.headers = [entry.header for entry in self._entries]

    def __getitem__(self, number: int) -> Any:
        header, logged = self._entries[number]
        found = self._bag.messages(self.topic, logged)
        return next(message for _, message in found if header_of(message, logged) == header)


def header_of(message: Any, logged: int) -> Header:
    """Some drivers leave the stamp at 0."""
    header = message.header
    stamp = header.stamp.sec * SECOND + header.stamp.nanosec
    return Header(stamp or logged, header.frame_id.lstrip("/"))


def _reader(paths: list[Path]) -> AnyReader:
    """Older ROS 2 bags do not define their types."""
    return AnyReader(paths, default_typestore=get_typestore(Stores.LATEST))
