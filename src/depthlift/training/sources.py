"""Where training images come from. Each source holds its images on the training device."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from depthlift.core.architectures import HINT_CELL
from depthlift.core.errors import RecipeError
from depthlift.core.holes import fill_from_nearest
from depthlift.core.trust import ALIGNED, REALIGNED
from depthlift.datasets.dataset import Pair
from depthlift.datasets.layouts import open_dataset
from depthlift.io.atomic import atomic_write
from depthlift.nets.operators import resize
from depthlift.runtime.torch_hints import TorchHinter
from depthlift.synthetic.camera import photograph
from depthlift.synthetic.misalignment import realign
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.rooms import generate_rooms
from depthlift.synthetic.scenes import generate_scenes
from depthlift.synthetic.worlds.album import VIEWS, Album
from depthlift.synthetic.worlds.tracer import SKY
from depthlift.training.recipe import Data, Folder, SceneSettings, WorldSettings

SCENES_AT_ONCE = {"cpu": 2, "cuda": 32}
MAX_TEXTURES = 500
VALIDATION_SEED, VALIDATION_WORLDS = "validation", 12


class Image(NamedTuple):
    """photo uint8 (3, H, W); truth and known (1, H, W); a real sensor's coarse (1, h, w).

    A rendering is noiseless, and has `beyond`, its depth with all glass taken away. `hints`
    (HINT_CHANNELS, H / 16, W / 16) are for a network that takes them.
    """

    photo: Tensor
    truth: Tensor
    known: Tensor
    coarse: Tensor | None = None
    trust: float = ALIGNED
    beyond: Tensor | None = None
    hints: Tensor | None = None


class Studio:
    """The training device, and DINOv2 on it if the network takes hints."""

    def __init__(self, device: torch.device, takes_hints: bool = False) -> None:
        self.device, self._hinter = device, TorchHinter(device) if takes_hints else None

    def hinted(self, image: Image, cache: Path | None = None) -> Image:
        if self._hinter is None:
            return image
        if cache and cache.exists():
            return image._replace(hints=torch.tensor(np.load(cache), device=self.device))
        hints = self._hinter(image.photo.permute(1, 2, 0).contiguous().cpu().numpy())
        hints = resize(hints, [side // HINT_CELL for side in image.truth.shape[1:]])[0].half()
        if cache:
            with atomic_write(cache) as partial:
                np.save(partial, hints.cpu().numpy())
        return image._replace(hints=hints)


class SceneSource:
    """A window sliding over endless scenes. Its contents depend on the step alone, so a resumed
    run sees what an unbroken one would."""

    name = "generated scenes"
    real_ratios: tuple[float, ...] = ()

    def __init__(
        self, settings: SceneSettings, data: Data, root: Path, seed: object, studio: Studio
    ) -> None:
        self.share, device = settings.share, studio.device
        self._settings, self._seed, self._studio = settings, seed, studio
        self._size = max(settings.size, data.crop)
        self._at_once = SCENES_AT_ONCE[device.type]
        self._scenes_per_step = data.batch / settings.crops_per_scene
        self._chunks: dict[int, list[Image]] = {}
        self._textures: list[Tensor] = []
        if settings.textures:
            readers = list(open_dataset(root / settings.textures, training=True).pairs.values())
            spread = readers[:: -(-len(readers) // MAX_TEXTURES)]
            self._textures = [_channels_first(read().photo, device) for read in spread]

    def draw(self, rng: Randomness, step: int) -> Image:
        oldest = int(step * self._scenes_per_step) // self._at_once
        index = oldest + rng.host.randrange(-(-self._settings.pool // self._at_once))
        if index not in self._chunks:
            self._chunks = {key: chunk for key, chunk in self._chunks.items() if key >= oldest}
            self._chunks[index] = self._generate(index)
        return rng.host.choice(self._chunks[index])

    def _generate(self, index: int) -> list[Image]:
        rng = Randomness((self._seed, "scenes", index), self._at_once, self._studio.device)
        settings, trust = self._settings, ALIGNED
        parallax = settings.parallax * (rng.host.random() < settings.second_views)
        if not parallax and rng.host.random() < settings.rooms:
            scenes = generate_rooms(rng, self._size, self._textures, settings.wander)
        else:
            scenes = generate_scenes(rng, self._size, self._textures, settings.wander, parallax)
        photos = photograph(rng, scenes.photo)
        if parallax and settings.realign:
            photos, trust = realign(rng, scenes, photos), REALIGNED
        return [
            self._studio.hinted(Image((photo * 255).round().byte(), depth, depth > 0, trust=trust))
            for photo, depth in zip(photos, scenes.depth, strict=True)
        ]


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
        photo, depth, beyond = (_channels_first(plane, self._studio.device) for plane in planes)
        image = Image(photo, depth, depth < SKY, beyond=beyond)
        return self._studio.hinted(image, self._album.folder / f"{world}-{view}-hints.npy")


class FolderSource:
    """A data set, read into memory once."""

    def __init__(
        self, settings: Folder, crop: int, root: Path, validates: bool, studio: Studio
    ) -> None:
        dataset = open_dataset(root / settings.path, not validates, settings.gap).sample(
            settings.limit
        )
        self.name, self.share = dataset.name, settings.share
        self._images: list[Image] = []
        for name, read in dataset.pairs.items():
            image = _to_image(read(), settings.shrink, crop, studio.device)
            if min(image.truth.shape[1:]) < crop:
                raise RecipeError(f"{name} in {settings.path} is smaller than the {crop} px crop")
            self._images.append(studio.hinted(image))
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


def _to_image(pair: Pair, shrink: float, crop: int, device: torch.device) -> Image:
    height, width = (round(side / shrink) for side in pair.truth.shape)
    if pair.coarse is not None:
        # Nudge the ratio so that a crop spans a whole number of coarse pixels.
        ratio = crop / max(1, round(crop * pair.coarse.shape[1] / width))
        height, width = (round(side * ratio) for side in pair.coarse.shape)

    def pick(plane: np.ndarray) -> Tensor:
        picked = cv2.resize(plane, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
        return _channels_first(picked, device)

    return Image(
        _channels_first(
            cv2.resize(pair.photo, (width, height), interpolation=cv2.INTER_AREA), device
        ),
        pick(fill_from_nearest(pair.truth, pair.known)),
        pick(pair.known.astype(np.uint8)).bool(),
        None if pair.coarse is None else _channels_first(pair.coarse, device),
    )


def _channels_first(array: np.ndarray, device: torch.device) -> Tensor:
    return torch.from_numpy(np.atleast_3d(array).transpose(2, 0, 1).copy()).to(device)
