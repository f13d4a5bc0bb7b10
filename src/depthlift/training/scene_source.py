"""Generated scenes as a source of training images."""

from concurrent.futures import Future
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from depthlift.core.trust import ALIGNED, REALIGNED
from depthlift.datasets.layouts import open_dataset
from depthlift.synthetic.camera import photograph
from depthlift.synthetic.filters import blur
from depthlift.synthetic.misalignment import realign
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.rooms import generate_rooms
from depthlift.synthetic.scenes import generate_scenes
from depthlift.training.recipe import Data, SceneSettings
from depthlift.training.studio import Image, Studio, channels_first

SCENES_PER_CHUNK = 2
# The pool starts with no more chunks than this, so that a GPU need not wait for all of it.
FIRST_CHUNKS = 32
CHUNKS_AHEAD = 16
MAX_TEXTURES = 500
SOFT_SHARE = 0.5


class Chunk(NamedTuple):
    """Arrays pass between processes as plain bytes; tensors would each hold a file open."""

    photos: np.ndarray
    depths: np.ndarray
    trust: float


class SceneSource:
    """A window sliding over endless scenes. Its contents depend on the step alone, so a resumed
    run sees what an unbroken one would."""

    name = "generated scenes"
    real_ratios: tuple[float, ...] = ()

    def __init__(
        self, settings: SceneSettings, data: Data, root: Path, seed: object, studio: Studio
    ) -> None:
        self.share, self._studio = settings.share, studio
        textures = root / settings.textures if settings.textures else None
        self._generate = partial(_chunk, settings, max(settings.size, data.crop), textures, seed)
        self._pool = -(-settings.pool // SCENES_PER_CHUNK)
        self._chunks_per_step = data.batch / settings.crops_per_scene / SCENES_PER_CHUNK
        self._window = range(0)
        self._chunks: dict[int, list[Image]] = {}
        self._ordered: dict[int, Future[Chunk]] = {}

    def draw(self, rng: Randomness, step: int) -> Image:
        end = min(self._pool, FIRST_CHUNKS) + int(step * self._chunks_per_step)
        if end != self._window.stop:
            self._slide_to(range(max(0, end - self._pool), end))
        index = rng.host.choice(self._window)
        if index not in self._chunks:
            order = self._ordered.pop(index, None)
            self._chunks[index] = self._images(order.result() if order else self._generate(index))
        return rng.host.choice(self._chunks[index])

    def _slide_to(self, window: range) -> None:
        for index in range(self._window.start, window.start):
            self._chunks.pop(index, None)
            self._ordered.pop(index, None)
        if cores := self._studio.spare_cores:
            first = self._window.stop + CHUNKS_AHEAD if self._window else window.start
            for index in range(first, window.stop + CHUNKS_AHEAD):
                self._ordered[index] = cores.submit(self._generate, index)
        self._window = window

    def _images(self, chunk: Chunk) -> list[Image]:
        scenes = zip(torch.from_numpy(chunk.photos), torch.from_numpy(chunk.depths), strict=True)
        return [
            self._studio.ready(Image(photo, depth, depth > 0, trust=chunk.trust))
            for photo, depth in scenes
        ]


def _chunk(
    settings: SceneSettings, size: int, textures: Path | None, seed: object, index: int
) -> Chunk:
    """On the CPU: a scene is thousands of steps that are too small for a GPU."""
    rng, trust = Randomness((seed, "scenes", index), SCENES_PER_CHUNK), ALIGNED
    lent = _textures(textures) if textures else []
    parallax = settings.parallax * (rng.host.random() < settings.second_views)
    if not parallax and rng.host.random() < settings.rooms:
        scenes = generate_rooms(rng, size, lent, settings.wander)
    else:
        scenes = generate_scenes(rng, size, lent, settings.wander, parallax)
    photos = photograph(rng, scenes.photo)
    if parallax and settings.realign:
        photos, trust = realign(rng, scenes, photos), REALIGNED
    depths = scenes.depth
    if settings.softness:
        # Measured truth often has soft edges.
        depths = blur(depths, rng.uniform(0, settings.softness) * rng.chance(SOFT_SHARE))
    return Chunk((photos * 255).round().byte().numpy(), depths.numpy(), trust)


@cache
def _textures(path: Path) -> list[Tensor]:
    readers = list(open_dataset(path, training=True).pairs.values())
    return [channels_first(read().photo) for read in readers[:: -(-len(readers) // MAX_TEXTURES)]]
