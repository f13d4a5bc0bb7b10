"""Finished frames as an MCAP file of ROS 2 messages, which rviz and Foxglove show."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from mcap.writer import Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from depthlift.core.camera import Camera
from depthlift.io.atomic import atomic_write
from depthlift.io.contents import Header
from depthlift.io.maps import read_map
from depthlift.io.recordings.bag import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, TRANSFORMS
from depthlift.io.recordings.moments import SECOND
from depthlift.io.written import WrittenFrame

TYPES = get_typestore(Stores.ROS2_HUMBLE)
ENCODINGS = {"uint8": "mono8", "uint16": "16UC1", "float32": "32FC1"}
# The axes of a capture that names none. Only such a capture's poses are written: a bag's own
# transforms would be contradicted by a second parent.
OWN_AXES, WORLD = "depthlift_optical_frame", "world"


def write_mcap(path: Path, frames: Iterable[tuple[WrittenFrame, Header]]) -> None:
    channels: dict[str, int] = {}
    with atomic_write(path) as partial, partial.open("wb") as file:
        writer = Writer(file)
        writer.start("ros2", "depthlift")
        for frame, header in frames:
            for topic, message in _messages(frame, header):
                kind = message.__msgtype__
                if topic not in channels:
                    definition = TYPES.generate_msgdef(kind, ros_version=2)[0]
                    schema = writer.register_schema(kind, "ros2msg", definition.encode())
                    channels[topic] = writer.register_channel(topic, "cdr", schema)
                data = bytes(TYPES.serialize_cdr(message, kind))
                writer.add_message(channels[topic], header.stamp, data, header.stamp)
        writer.finish()


def _messages(frame: WrittenFrame, header: Header) -> Iterator[tuple[str, Any]]:
    stamped = _header(header)
    if frame.pose is not None and header.axes == OWN_AXES:
        yield "/tf", _transforms(header, frame.pose)
    if frame.camera:
        yield "/depthlift/camera_info", _camera_info(stamped, frame.camera)
    depth = read_map(frame.root / frame.depth)
    if depth.dtype.kind == "f":
        depth = np.where(depth > 0, depth * np.float32(frame.metres), np.float32("nan"))
    yield "/depthlift/depth", _image(stamped, depth)
    yield "/depthlift/confidence", _image(stamped, read_map(frame.root / frame.confidence))
    jpeg = np.fromfile(frame.root / frame.photo, np.uint8)
    photo = _new(COMPRESSED_IMAGE, stamped, "rgb8; jpeg compressed bgr8", jpeg)
    yield "/depthlift/color/compressed", photo


def _new(kind: str, *fields: Any) -> Any:
    return TYPES.types[kind](*fields)


def _header(header: Header) -> Any:
    time = _new("builtin_interfaces/msg/Time", *divmod(header.stamp, SECOND))
    return _new("std_msgs/msg/Header", time, header.axes)


def _image(header: Any, pixels: np.ndarray) -> Any:
    encoding, data = ENCODINGS[pixels.dtype.name], pixels.view(np.uint8)
    return _new(IMAGE, header, *pixels.shape, encoding, False, data.shape[1], data.ravel())


def _camera_info(header: Any, camera: Camera) -> Any:
    matrices = np.zeros(5), camera.matrix, np.eye(3), camera.matrix @ np.eye(3, 4)
    whole = _new("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False)
    size, binning = (camera.height, camera.width), (0, 0)
    return _new(CAMERA_INFO, header, *size, "plumb_bob", *map(np.ravel, matrices), *binning, whole)


def _transforms(header: Header, pose: np.ndarray) -> Any:
    turn = Rotation.from_matrix(pose[:3, :3]).as_quat()
    rotation = _new("geometry_msgs/msg/Quaternion", *turn)
    place = _new("geometry_msgs/msg/Vector3", *pose[:3, 3])
    motion = _new("geometry_msgs/msg/Transform", place, rotation)
    in_world = _header(header._replace(axes=WORLD))
    return _new(
        TRANSFORMS, [_new("geometry_msgs/msg/TransformStamped", in_world, header.axes, motion)]
    )
