"""Where training images come from. Each source holds its images on the training device."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from torch import Tensor

from depthlift.core.errors import RecipeError
from depthlift.core.holes import fill_from_nearest
from depthlift.datasets.dataset import Pair
from depthlift.datasets.layouts import open_dataset
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.worlds.album import VIEWS, Album
from depthlift.synthetic.worlds.tracer import SKY
from depthlift.training.recipe import Data, Folder, WorldSettings
from depthlift.training.scene_source import SceneSource
from depthlift.training.studio import Image, Studio, channels_first

VALIDATION_SEED, VALIDATION_WORLDS = "validation", 12
READERS = 8


class WorldSource:
    """Renderings, which stay on disk. Where they show sky, the truth is not known."""

    name = "rendered worlds"
    real_ratios: tuple[float, ...] = ()

    def __init__(
        self, settings: WorldSettings, root: Path, validates: bool, studio: Studio
    ) -> None:
        self.share, self._studio = settings.share, studio
        self._count = min(settings.count, VALIDATION_WORLDS) if validates else settings.count
        name = "validation" if validates else "training"
        self._album = Album(root / settings.furniture, root / settings.cache, name, settings.size)

    def draw(self, rng: Randomness, step: int) -> Image:
        world, view = rng.host.randrange(self._count), rng.host.randrange(VIEWS)
        planes = self._album.view(world, view)[:3]
        photo, depth, beyond = map(channels_first, planes)
        image = Image(photo, depth, depth < SKY, beyond=beyond)
        return self._studio.ready(image, self._album.folder / f"{world}-{view}-hints.npy")


class FolderSource:
    """A data set, read into memory once."""

    def __init__(
        self, settings: Folder, crop: int, root: Path, validates: bool, studio: Studio
    ) -> None:
        dataset = open_dataset(root / settings.path, not validates, settings.gap).sample(
            settings.limit
        )
        self.name, self.share = dataset.name, settings.share

        def prepared(named: tuple[str, Callable[[], Pair]]) -> Image:
            name, read = named
            image = _to_image(read(), settings.shrink, crop)
            if min(image.truth.shape[1:]) < crop:
                raise RecipeError(f"{name} in {settings.path} is smaller than the {crop} px crop")
            return image

        with ThreadPoolExecutor(READERS) as readers:
            images = readers.map(prepared, dataset.pairs.items(), buffersize=2 * READERS)
            self._images = list(map(studio.ready, images))
        ratios = {
            crop / round(crop * image.coarse.shape[2] / image.truth.shape[2])
            for image in self._images
            if image.coarse is not None
        }
        if len(ratios) > 1:
            raise RecipeError(f"the pairs in {settings.path} differ in ratio: give each its folder")
        self.real_ratios = tuple(ratios)

    def draw(self, rng: Randomness, step: int) -> Image:
        return rng.host.choice(self._images)


Source = SceneSource | WorldSource | FolderSource


def open_sources(
    data: Data, folders: Sequence[Folder], root: Path, seed: object, studio: Studio
) -> list[Source]:
    validates = seed == VALIDATION_SEED
    sources: list[Source] = [
        FolderSource(folder, data.crop, root, validates, studio) for folder in folders
    ]
    if data.scenes:
        sources.append(SceneSource(data.scenes, data, root, seed, studio))
    if data.worlds:
        sources.append(WorldSource(data.worlds, root, validates, studio))
    return sources


def _to_image(pair: Pair, shrink: float, crop: int) -> Image:
    height, width = (round(side / shrink) for side in pair.truth.shape)
    if pair.coarse is not None:
        # Nudge the ratio so that a crop spans a whole number of coarse pixels.
        ratio = crop / max(1, round(crop * pair.coarse.shape[1] / width))
        height, width = (round(side * ratio) for side in pair.coarse.shape)

    def pick(plane: np.ndarray) -> Tensor:
        size = width, height
        return channels_first(cv2.resize(plane, size, interpolation=cv2.INTER_NEAREST_EXACT))

    return Image(
        channels_first(cv2.resize(pair.photo, (width, height), interpolation=cv2.INTER_AREA)),
        pick(fill_from_nearest(pair.truth, pair.known)),
        pick(pair.known.astype(np.uint8)).bool(),
        None if pair.coarse is None else channels_first(pair.coarse),
    )
