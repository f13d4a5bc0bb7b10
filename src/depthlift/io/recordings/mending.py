"""Copying what can be read of a bag into a whole one. A cut-off bag has lost its index."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags.rosbag1 import Writer as Ros1Writer
from rosbags.rosbag1.reader import Header, ReaderError, RecordType, decompressors, read_uint32
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype

ROS1_MAGIC, MCAP_MAGIC, SQLITE_MAGIC = b"#ROSBAG V2.0\n", b"\x89MCAP0\r\n", b"SQLite format 3\0"
MAX_RECORD_BYTES = 2**30


class Copy(NamedTuple):
    path: Path
    cut_off: bool


class Topic(NamedTuple):
    name: str
    kind: str
    definition: str
    checksum: str


class Logged(NamedTuple):
    topic: Topic
    time: int
    data: bytes


def mend(path: Path, folder: Path) -> Copy:
    with path.open("rb") as file:
        start = file.read(64)
        if start.startswith(ROS1_MAGIC):
            file.seek(len(ROS1_MAGIC))
            return Copy(_write_ros1(_ros1_messages(file, {}), folder / "copy.bag"), True)
        if start.startswith(SQLITE_MAGIC):
            return Copy(_copy_tables(path, folder / "copy.db3"), True)
        if not start.startswith(MCAP_MAGIC):
            raise ValueError("it is not a ROS bag or an MCAP file")
        file.seek(-len(MCAP_MAGIC), 2)
        cut_off = file.read() != MCAP_MAGIC
        file.seek(0)
        # rosbags reads ROS 1's messages only from ROS 1's own container.
        if b"ros1" in start:
            return Copy(_write_ros1(_mcap_messages(file), folder / "copy.bag"), cut_off)
        return Copy(_write_mcap(_mcap_messages(file), folder / "copy.mcap"), cut_off)


def _ros1_messages(file: BinaryIO, topics: dict[int, Topic]) -> Iterator[Logged]:
    with suppress(ReaderError, ValueError, KeyError, OSError, RuntimeError):
        while True:
            header, length = Header.read(file), read_uint32(file)
            record = header.get_uint8("op")
            if record == RecordType.CHUNK and header["compression"] == b"none":
                continue  # Its records follow as they are.
            data = file.read(min(length, MAX_RECORD_BYTES))
            if len(data) < length:
                return
            if record == RecordType.CHUNK:
                chunk = decompressors[header.get_string("compression")](data)
                yield from _ros1_messages(BytesIO(chunk), topics)
            elif record == RecordType.CONNECTION:
                facts = Header.read(BytesIO(length.to_bytes(4, "little") + data))
                described = map(facts.get_string, ("type", "message_definition", "md5sum"))
                topics[header.get_uint32("conn")] = Topic(header.get_string("topic"), *described)
            elif record == RecordType.MSGDATA:
                yield Logged(topics[header.get_uint32("conn")], header.get_time("time"), data)


def _mcap_messages(file: BinaryIO) -> Iterator[Logged]:
    schemas, topics = {}, {}
    # Each decompressor fails on half a chunk in a way of its own.
    with suppress(Exception):
        for record in StreamReader(file, record_size_limit=MAX_RECORD_BYTES).records:
            if isinstance(record, Schema):
                schemas[record.id] = record
            elif isinstance(record, Channel) and record.message_encoding in ("ros1", "cdr"):
                schema, checksum = schemas[record.schema_id], record.metadata.get("md5sum", "")
                topics[record.id] = Topic(record.topic, schema.name, schema.data.decode(), checksum)
            elif isinstance(record, Message) and record.channel_id in topics:
                yield Logged(topics[record.channel_id], record.log_time, record.data)


def _write_ros1(messages: Iterable[Logged], path: Path) -> Path:
    connections = {}
    with Ros1Writer(path) as writer:
        for topic, time, data in messages:
            if topic not in connections:
                kind = normalize_msgtype(topic.kind)
                checksum = topic.checksum or _checksum(kind, topic.definition)
                connections[topic] = writer.add_connection(
                    topic.name, kind, msgdef=topic.definition, md5sum=checksum
                )
            writer.write(connections[topic], time, data)
    return path


def _checksum(kind: str, definition: str) -> str:
    types = get_typestore(Stores.EMPTY)
    types.register(get_types_from_msg(definition, kind))
    return types.generate_msgdef(kind)[1]


def _write_mcap(messages: Iterable[Logged], path: Path) -> Path:
    channels = {}
    with path.open("wb") as file:
        writer = McapWriter(file, compression=CompressionType.NONE)
        writer.start("ros2")
        for topic, time, data in messages:
            if topic not in channels:
                language = "ros2idl" if "\nIDL: " in topic.definition else "ros2msg"
                schema = writer.register_schema(topic.kind, language, topic.definition.encode())
                channels[topic] = writer.register_channel(topic.name, "cdr", schema)
            writer.add_message(channels[topic], time, data, time)
        writer.finish()
    return path


def _copy_tables(source: Path, path: Path) -> Path:
    damaged = sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro&immutable=1", uri=True)
    with closing(damaged), closing(sqlite3.connect(path)) as whole, whole:
        # Else a file that is shorter than its header says is refused outright.
        damaged.execute("PRAGMA writable_schema = ON")
        # SQLite's own tables, such as its statistics, cannot be created.
        tables = """SELECT name, sql FROM sqlite_master
            WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"""
        for name, definition in damaged.execute(tables).fetchall():
            whole.execute(definition)
            with suppress(sqlite3.DatabaseError):
                for row in damaged.execute(f'SELECT * FROM "{name}"'):
                    whole.execute(f'INSERT INTO "{name}" VALUES ({",".join("?" * len(row))})', row)
        whole.execute("CREATE INDEX timestamp_idx ON messages (timestamp)")
    return path
