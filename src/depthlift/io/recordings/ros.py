"""A bag of ROS's standard messages: images, their camera_info, and transforms."""

from bisect import bisect
from difflib import SequenceMatcher

import msgspec

from depthlift.core.camera import Camera
from depthlift.core.errors import InputError
from depthlift.core.options import ReadOptions
from depthlift.io.calibrations.ros import camera_of_info
from depthlift.io.contents import MILLIMETRE, Contents, rig_of
from depthlift.io.recordings.bag import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    IMAGE,
    Bag,
    StampedTopic,
    header_of,
)
from depthlift.io.recordings.moments import SECOND, Moment, recorded
from depthlift.io.recordings.pixels import pixels_of, role_of
from depthlift.io.recordings.transforms import TransformTree
from depthlift.io.shots import Shot

UNLINKED = "no transform links the two cameras, so they are taken to stand in one place"


class CameraLog:
    """What an image topic's camera_info says over time. Most never change."""

    def __init__(self, bag: Bag, images: StampedTopic) -> None:
        self._stamps: list[int] = []
        self._cameras: list[Camera] = []
        topic, last = _info_topic(bag, images), None
        for logged, info in bag.messages(topic) if topic else ():
            fields = camera_of_info(vars(info), rectified="rect" in images.topic)
            # A driver with no calibration publishes zeros.
            if fields != last and fields["fx"]:
                self._stamps.append(header_of(info, logged).stamp)
                self._cameras.append(msgspec.convert(fields, Camera))
            last = fields

    def at(self, stamp: int) -> Camera | None:
        return self._cameras[max(bisect(self._stamps, stamp) - 1, 0)] if self._cameras else None


def open_ros(bag: Bag, options: ReadOptions) -> Contents:
    photos, depths = image_topics(bag, options)
    photo_cameras, depth_cameras = CameraLog(bag, photos), CameraLog(bag, depths)
    tree = TransformTree(bag)

    def shot(moment: Moment) -> Shot:
        photo, depth = photos.headers[moment.photo], depths.headers[moment.depth]
        time = (photo if moment.paired else depth).stamp / SECOND
        cameras = photo_cameras.at(photo.stamp), depth_cameras.at(depth.stamp)
        if photo.axes == depth.axes and not cameras[0]:
            cameras = cameras[1], None
        rig = rig_of(*cameras, tree.between(depth.axes, photo.axes, time))
        readings = pixels_of(depths[moment.depth])
        return Shot(
            pixels_of(photos[moment.photo]),
            readings,
            cameras=rig,
            pose=tree.in_world((depth if rig.depth and not rig.photo else photo).axes, time),
            time=time,
            depth_unit=None if readings.dtype.kind == "f" else MILLIMETRE,
        )

    photo, depth = photos.headers[-1], depths.headers[-1]
    notes = []
    if (
        photo.axes != depth.axes
        and tree.between(depth.axes, photo.axes, photo.stamp / SECOND) is None
    ):
        notes.append(UNLINKED)
    if not photo_cameras.at(0):
        notes.append(f"no camera_info is known for {photos.topic}")
    return recorded("ROS bag", photos.headers, depths.headers, shot, bag.cut_off, notes)


def image_topics(bag: Bag, options: ReadOptions) -> tuple[StampedTopic, StampedTopic]:
    """The photos and the depth maps. Grey images serve only where none has colour."""
    topics = bag.topics(IMAGE, COMPRESSED_IMAGE)
    roles = {topic: role_of(bag.first(topic), topic) for topic in topics}
    depth, colour, grey = (
        [t for t in topics if roles[t] == r] for r in ("depth", "colour", "grey")
    )

    def chosen(option: str, asked: str | None, fitting: list[str]) -> str:
        if asked is not None:
            fitting = [topic for topic in topics if topic.strip("/") == asked.strip("/")]
        if len(fitting) == 1:
            return fitting[0]
        problem = "several topics fit" if fitting else "no topic fits"
        choice = f"one of {', '.join(fitting or topics)}" if topics else "the bag has no images"
        raise InputError(f"{problem} `{option}_topic`: {choice}")

    names = (
        chosen("photo", options.photo_topic, colour or grey),
        chosen("depth", options.depth_topic, depth),
    )
    return StampedTopic(bag, names[0]), StampedTopic(bag, names[1])


def _info_topic(bag: Bag, images: StampedTopic) -> str | None:
    """It lies beside the images' topic, or at least names the same axes."""
    base = images.topic.removesuffix("/compressed").removesuffix("/compressedDepth")
    space, axes = base.rpartition("/")[0], images.headers[0].axes

    def rank(topic: str) -> tuple[bool, float]:
        return topic.rpartition("/")[0] == space, SequenceMatcher(None, topic, base).ratio()

    fitting = (
        topic
        for topic in bag.topics(CAMERA_INFO)
        if rank(topic)[0] or (axes and header_of(bag.first(topic), 0).axes == axes)
    )
    return max(fitting, key=rank, default=None)
