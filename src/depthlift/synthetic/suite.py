"""Fixed readings of generated rooms by each simulated sensor, as NumPy arrays."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from torch import Tensor

from depthlift.synthetic import faults, sensors
from depthlift.synthetic.arrays import photo_array
from depthlift.synthetic.camera import photograph
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.rooms import generate_rooms
from depthlift.synthetic.scenes import SceneBatch

SIZE = 480
# Each sensor, and the side of its reading.
SUITE = {
    "clean": (sensors.clean, 60),
    "phone LiDAR": (sensors.phone_lidar, 64),
    "time of flight": (sensors.time_of_flight, 160),
    "structured light": (sensors.structured_light, 480),
    "stereo": (sensors.stereo, 320),
    "scanning LiDAR": (sensors.scanning_lidar, 120),
}
# Of the frames of a still scene: a share of the depth, and of white.
DEPTH_NOISE, PHOTO_NOISE = 0.004, 0.008


class Reading(NamedTuple):
    """photo uint8 (H, W, 3); depth (h, w), with holes as 0, and truth (H, W), in metres."""

    photo: np.ndarray
    depth: np.ndarray
    truth: np.ndarray


def reading(sensor: str, room: int, seed: int) -> Reading:
    return _as_arrays(*_read(sensor, room, seed))


def still_frames(sensor: str, room: int, seed: int, count: int) -> Iterator[Reading]:
    """One reading again and again, each time with fresh noise in depth and photo."""
    photo, depth, truth = _read(sensor, room, seed)
    rng = Randomness(("still", sensor, room, seed), 1)
    for _ in range(count):
        grainy = (photo + PHOTO_NOISE * rng.normal(3, SIZE, SIZE)).clamp(0, 1)
        yield _as_arrays(grainy, faults.shake(rng, depth, depth.new_tensor(DEPTH_NOISE)), truth)


def _read(sensor: str, room: int, seed: int) -> tuple[Tensor, Tensor, Tensor]:
    scenes, (simulate, side) = _room(room, seed), SUITE[sensor]
    rng = Randomness(("suite", sensor, room, seed), 1)
    return scenes.photo, simulate(rng, scenes.depth, side), scenes.depth


@lru_cache(maxsize=32)
def _room(room: int, seed: int) -> SceneBatch:
    rng = Randomness(("suite", room, seed), 1)
    scenes = generate_rooms(rng, SIZE)
    return scenes._replace(photo=photograph(rng, scenes.photo))


def _as_arrays(photo: Tensor, depth: Tensor, truth: Tensor) -> Reading:
    return Reading(photo_array(photo), depth[0, 0].numpy(), truth[0, 0].numpy())
