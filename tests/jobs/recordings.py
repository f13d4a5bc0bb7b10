"""The wall of `exports.py`, as ROS, a RealSense and an Azure Kinect record it."""

import json
from fractions import Fraction

import av
import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from tests.helpers import millimetres
from tests.jobs import exports

START, PERIOD, PHOTO_DELAY = 1_700_000_000_123_456_789, 100_000_000, 4_000_001
DEPTH_MATRIX = np.array([[130, 0, 79.875], [0, 132.5, 59.125], [0, 0, 1]])
BESIDE = np.eye(4)
BESIDE[:3, 3] = 0.05, 0, 0.04


class Messages:
    """Builds either ROS's messages, and keeps them as (topic, logged, message)."""

    def __init__(self, ros1):
        self.ros1, self.log = ros1, []
        self.types = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
        if ros1:
            definition = "geometry_msgs/TransformStamped[] transforms"
            self.types.register(get_types_from_msg(definition, "tf2_msgs/msg/TFMessage"))

    def new(self, kind, *fields):
        return self.types.types[kind.replace("/", "/msg/")](*fields)

    def header(self, stamp, axes):
        time = self.new("builtin_interfaces/Time", *divmod(stamp, 10**9))
        return self.new("std_msgs/Header", *[0] * self.ros1, time, axes)

    def image(self, stamp, axes, pixels, encoding):
        data = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, 8)))
        facts = *pixels.shape[:2], encoding, pixels.dtype.byteorder == ">", data.shape[1]
        return self.new("sensor_msgs/Image", self.header(stamp, axes), *facts, data.ravel())

    def compressed(self, stamp, axes, data, format):
        data = np.frombuffer(data, np.uint8)
        return self.new("sensor_msgs/CompressedImage", self.header(stamp, axes), format, data)

    def info(self, axes, size, matrix):
        numbers = np.zeros(5), matrix.ravel(), np.eye(3).ravel(), (matrix @ np.eye(3, 4)).ravel()
        region = self.new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        facts = self.header(START, axes), *size[::-1], "plumb_bob", *numbers, 0, 0, region
        return self.new("sensor_msgs/CameraInfo", *facts)

    def transform(self, pose):
        turn = exports.quaternion(pose) if np.trace(pose) < 4 else (0, 0, 0, 1)
        place = self.new("geometry_msgs/Vector3", *pose[:3, 3])
        return self.new(
            "geometry_msgs/Transform", place, self.new("geometry_msgs/Quaternion", *turn)
        )

    def link(self, stamp, parent, child, pose):
        facts = self.header(stamp, parent), child, self.transform(pose)
        return self.new("tf2_msgs/TFMessage", [self.new("geometry_msgs/TransformStamped", *facts)])

    def save(self, path):
        """A .bag is ROS 1's. Else it is a ROS 2 folder, whose name ends in its storage."""
        if self.ros1:
            writer, serialise = rosbag1.Writer(path), self.types.serialize_ros1
        else:
            storage = rosbag2.StoragePlugin["MCAP" if path.name.endswith("mcap") else "SQLITE3"]
            writer = rosbag2.Writer(path, version=9, storage_plugin=storage)
            serialise = self.types.serialize_cdr
        connections = {}
        with writer:
            for topic, logged, message in sorted(self.log, key=lambda entry: entry[1]):
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=self.types)
                writer.write(connections[topic], logged, serialise(message, kind))
        return path


def depth_beside(index):
    """As the camera sees it that stands `BESIDE` the photo's."""
    ours, theirs = exports.pose(index), exports.pose(index) @ BESIDE
    return exports.depth(index, spoilt=False) * np.float32((2 - theirs[2, 3]) / (2 - ours[2, 3]))


def ros(ros1=False, style="raw", count=exports.COUNT):
    bag = Messages(ros1)
    add = bag.log.append
    add(("/tf_static", START, bag.link(0, "colour", "/depth", BESIDE)))
    add(("/cam/color/camera_info", START, bag.info("colour", (640, 480), exports.MATRIX)))
    add(("/cam/depth/camera_info", START, bag.info("depth", (160, 120), DEPTH_MATRIX)))
    for number in range(count):
        index, stamp = number % exports.COUNT, START + number * PERIOD
        taken, photo, depth = stamp + PHOTO_DELAY, exports.photo(index), depth_beside(index)
        if style == "compressed":
            jpeg = cv2.imencode(".jpg", photo[..., ::-1])[1]
            levels = np.rint(1e4 / depth - 900).astype(np.uint16)
            png = np.float32([0, 1e4, -900]).tobytes() + cv2.imencode(".png", levels)[1].tobytes()
            photo = bag.compressed(taken, "colour", jpeg, "rgb8; jpeg compressed bgr8")
            depth = bag.compressed(stamp, "depth", png, "32FC1; compressedDepth png")
        else:
            photo = bag.image(taken, "colour", photo[..., ::-1].copy(), "bgr8")
            depth = (
                (depth, "32FC1")
                if style == "float"
                else (millimetres(depth).astype(">u2"), "16UC1")
            )
            depth = bag.image(stamp, "depth", *depth)
        suffixes = ("/compressed", "/compressedDepth") if style == "compressed" else ("", "")
        # Photos are logged late, nearer to the next depth map than to their own.
        add((f"/cam/color/image_raw{suffixes[0]}", stamp + PERIOD - 9, photo))
        add((f"/cam/depth/image_rect_raw{suffixes[1]}", stamp, depth))
        add(("/cam/ir/image_raw", stamp, bag.image(stamp, "depth", np.ones((4, 4), "u2"), "16UC1")))
        for offset in (-0.1, 0.2):
            moment = taken + round(offset * PERIOD)
            add(("/tf", stamp, bag.link(moment, "odom", "colour", exports.pose(index + offset))))
    return bag


def realsense():
    bag = Messages(ros1=True)
    colour, depth = "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0"
    bag.log += [
        (f"{colour}/info/camera_info", 1, bag.info("", (640, 480), exports.MATRIX)),
        (f"{depth}/info/camera_info", 1, bag.info("", (160, 120), DEPTH_MATRIX)),
        (f"{colour}/tf/0", 1, bag.transform(BESIDE)),
        (f"{depth}/tf/0", 1, bag.transform(np.eye(4))),
        ("/device_0/sensor_0/option/Depth Units/value", 1, bag.new("std_msgs/Float32", 0.00025)),
    ]
    for index in range(exports.COUNT):
        stamp, levels = START + index * PERIOD, millimetres(4 * depth_beside(index))
        photo = bag.image(stamp + PHOTO_DELAY, "0", exports.photo(index), "rgb8")
        bag.log.append((f"{colour}/image/data", index + 2, photo))
        bag.log.append((f"{depth}/image/data", index + 2, bag.image(stamp, "0", levels, "mono16")))
    return bag


def azure(path, count=exports.COUNT):
    cameras = [
        {
            "Purpose": f"CALIBRATION_CameraPurpose{purpose}",
            **{"SensorWidth": 4096, "SensorHeight": 3072},
            "Intrinsics": {"ModelParameters": [0.5, 0.5, 0.5, focal, *[0] * 10]},
            "Rt": {"Rotation": np.eye(3).ravel().tolist(), "Translation": [-0.032, 0, 0]},
        }
        for purpose, focal in (("Depth", 0.5), ("PhotoVideo", 2 / 3))
    ]
    factory = json.dumps({"CalibrationInformation": {"Cameras": cameras}}).encode()
    with av.open(path, "w") as file:
        tracks = {
            "COLOR": file.add_stream("mjpeg", 5, width=640, height=480, pix_fmt="yuvj422p"),
            "DEPTH": file.add_stream(
                "ffv1", 5, width=320, height=288, pix_fmt="gray16le", gop_size=1
            ),
        }
        file.add_attachment("calibration.json", "application/octet-stream", factory)
        for title, track in tracks.items():
            track.metadata["title"] = title
        noise = np.random.default_rng(0).integers(0, 9, (288, 320), np.uint16)
        for index in range(count):
            images = (exports.photo(index % 3), "rgb24"), (1500 + 100 * index + noise, "gray16be")
            for track, image in zip(tracks.values(), images, strict=True):
                frame = av.VideoFrame.from_ndarray(*image)
                frame.pts, frame.time_base = index, Fraction(1, 5)
                file.mux(track.encode(frame))
        for track in tracks.values():
            file.mux(track.encode())
    return path
