"""Better poses for the keyframes: first from frame to frame, then with loops closed."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from depthlift.scan.keyframes import Keyframes
from depthlift.scan.overlaps import Overlap, Overlaps
from depthlift.scan.pose_graph import solve
from depthlift.scan.registration import Link, register

Pair = tuple[int, int]

# Each keyframe is linked to those this many before it, and so is each photo among the photos.
STEPS_BACK = (1, 2)
# A link closes a loop if it spans more keyframes than this.
LOOP_GAP = 6
LOOPS_PER_FRAME = 2
# Surfaces seen from further apart than this many radians look too different.
WIDEST_ANGLE = 0.9


def refined_poses(keyframes: Keyframes, each: Callable[..., Iterable] = map) -> list[np.ndarray]:
    """`each` is a `map`, perhaps over threads."""
    poses = given = [frame.pose for frame in keyframes.frames]
    links: dict[Pair, Link] = {}

    def measure(pair: Pair) -> Link | None:
        return register(*(keyframes.glimpse(index, poses[index]) for index in pair))

    # Closing some loops brings others within reach.
    for choose in (_successive, _loops, _loops):
        pairs = sorted(set(choose(keyframes, poses)) - links.keys())
        found = {p: link for p, link in zip(pairs, each(measure, pairs), strict=True) if link}
        if found:
            links |= found
            poses = solve(given, poses, links)
    return poses


def _successive(keyframes: Keyframes, poses: list[np.ndarray]) -> Iterator[Pair]:
    photos = [index for index, frame in enumerate(keyframes.frames) if frame.has_photo]
    for indices in (range(len(poses)), photos):
        for step in STEPS_BACK:
            yield from zip(indices[step:], indices, strict=False)


def _loops(keyframes: Keyframes, poses: list[np.ndarray]) -> Iterator[Pair]:
    frames = keyframes.frames
    overlaps = Overlaps(frames, poses)
    for index, frame in enumerate(frames):
        earlier = [
            overlap
            for overlap in overlaps.around(poses[index], frame.landmarks)
            if overlap.keyframe < index - LOOP_GAP and overlap.angle < WIDEST_ANGLE
        ]
        if frame.has_photo:
            earlier.sort(key=lambda overlap: not frames[overlap.keyframe].has_photo)
        yield from ((index, keyframe) for keyframe in _spread_in_time(earlier))


def _spread_in_time(overlaps: list[Overlap]) -> list[int]:
    chosen: list[int] = []
    for overlap in overlaps:
        if all(abs(overlap.keyframe - other) > LOOP_GAP for other in chosen):
            chosen.append(overlap.keyframe)
    return chosen[:LOOPS_PER_FRAME]
