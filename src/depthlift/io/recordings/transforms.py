"""ROS's tree of transforms between named axes, some fixed and some moving."""

from array import array
from collections import defaultdict
from typing import Any

import numpy as np

from depthlift.io.poses import from_quaternion, interpolated
from depthlift.io.recordings.bag import TRANSFORMS, Bag, header_of
from depthlift.io.recordings.moments import SECOND


class TransformTree:
    def __init__(self, bag: Bag) -> None:
        self._parents: dict[str, str] = {}
        logs: dict[str, array[float]] = defaultdict(lambda: array("d"))
        static = set()
        for topic in bag.topics(TRANSFORMS, "tf/msg/tfMessage"):
            for logged, message in bag.messages(topic):
                for link in message.transforms:
                    header, child = header_of(link, logged), link.child_frame_id.lstrip("/")
                    self._parents[child] = header.axes
                    logs[child].extend([header.stamp / SECOND, *numbers_of(link.transform)])
                    if topic.endswith("_static"):
                        static.add(child)
        tracks = {child: np.reshape(log, (-1, 8)) for child, log in logs.items()}
        self._tracks = {child: rows[rows[:, 0].argsort()] for child, rows in tracks.items()}
        # ROS 1 repeats fixed transforms among the moving ones.
        self._moving = {c for c, rows in tracks.items() if np.ptp(rows[:, 1:], 0).any()} - static

    def between(self, source: str, target: str, time: float) -> np.ndarray | None:
        """The pose from one set of axes to another, if they are linked at that time."""
        ours, theirs = self._ancestry(source), self._ancestry(target)
        if ours[-1] != theirs[-1]:
            return None
        up = self._along([child for child in ours if child not in theirs], time)
        down = self._along([child for child in theirs if child not in ours], time)
        return None if up is None or down is None else np.linalg.inv(down) @ up

    def in_world(self, axes: str, time: float) -> np.ndarray | None:
        """The pose to the tree's root. If nothing on the way moves, that is only the rig's body."""
        links = self._ancestry(axes)[:-1]
        return self._along(links, time) if self._moving.intersection(links) else None

    def _ancestry(self, axes: str) -> list[str]:
        line = [axes]
        while line[-1] in self._parents and self._parents[line[-1]] not in line:
            line.append(self._parents[line[-1]])
        return line

    def _along(self, children: list[str], time: float) -> np.ndarray | None:
        pose = np.eye(4)
        for child in children:
            if (step := self._to_parent(child, time)) is None:
                return None
            pose = step @ pose
        return pose

    def _to_parent(self, child: str, time: float) -> np.ndarray | None:
        rows = self._tracks[child]

        def pose_at(row: int) -> np.ndarray | None:
            return from_quaternion(rows[row, 1:4], rows[row, 4:])

        return interpolated(rows[:, 0], pose_at, time) if child in self._moving else pose_at(-1)


def numbers_of(transform: Any) -> list[float]:
    """A Transform message's position, then its quaternion."""
    place, turn = transform.translation, transform.rotation
    return [place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w]
