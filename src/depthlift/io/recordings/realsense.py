"""The .bag that RealSense's SDK and viewer record: ROS 1's container, with topics of its own."""

import re

import msgspec
import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.options import ReadOptions
from depthlift.io.calibrations.ros import camera_of_info
from depthlift.io.contents import MILLIMETRE, Contents, Header, rig_of
from depthlift.io.poses import from_quaternion
from depthlift.io.recordings.bag import Bag
from depthlift.io.recordings.moments import SECOND, Moment, recorded
from depthlift.io.recordings.pixels import pixels_of
from depthlift.io.recordings.ros import image_topics
from depthlift.io.recordings.transforms import numbers_of
from depthlift.io.shots import Shot

IMAGES = "/image/data"


def is_realsense(bag: Bag) -> bool:
    return any(re.fullmatch(rf"/device_\d+/sensor_\d+/\w+{IMAGES}", t) for t in bag.topics())


def open_realsense(bag: Bag, options: ReadOptions) -> Contents:
    photos, depths = image_topics(bag, options)
    photo, depth = (images.topic.removesuffix(IMAGES) for images in (photos, depths))
    depth_to_photo = _from_reference(bag, photo) @ np.linalg.inv(_from_reference(bag, depth))
    cameras = rig_of(_camera(bag, photo), _camera(bag, depth), depth_to_photo)
    units = f"{depth.rpartition('/')[0]}/option/Depth Units/value"
    # Stored as a float32, in which a millimetre is not exact.
    metres = float(f"{bag.first(units).data:.6g}") if units in bag.topics() else MILLIMETRE

    def shot(moment: Moment) -> Shot:
        return Shot(
            pixels_of(photos[moment.photo]),
            pixels_of(depths[moment.depth]),
            cameras=cameras,
            time=depths.headers[moment.depth].stamp / SECOND,
            depth_unit=metres,
        )

    return recorded(
        "RealSense bag",
        [Header(header.stamp, "camera_color_optical_frame") for header in photos.headers],
        [Header(header.stamp, "camera_depth_optical_frame") for header in depths.headers],
        shot,
        bag.cut_off,
    )


def _camera(bag: Bag, stream: str) -> Camera:
    return msgspec.convert(camera_of_info(vars(bag.first(f"{stream}/info/camera_info"))), Camera)


def _from_reference(bag: Bag, stream: str) -> np.ndarray:
    """Each stream holds the pose that leads to it from one that they share."""
    topics = [topic for topic in bag.topics() if topic.startswith(f"{stream}/tf/")]
    numbers = numbers_of(bag.first(topics[0] if topics else f"{stream}/tf/0"))
    if (pose := from_quaternion(numbers[:3], numbers[3:])) is None:
        raise ValueError(f"the extrinsics of {stream} are not numbers")
    return pose
