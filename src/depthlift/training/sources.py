"""Where training images come from. Each source holds its images on the training device."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from depthlift.core.errors import RecipeError
from depthlift.core.holes import fill_from_nearest
from depthlift.core.trust import ALIGNED, REALIGNED
from depthlift.datasets.dataset import Pair
from depthlift.datasets.layouts import open_dataset
from depthlift.synthetic.camera import photograph
from depthlift.synthetic.dice import Dice
from depthlift.synthetic.misalignment import realign
from depthlift.synthetic.rooms import generate_rooms
from depthlift.synthetic.scenes import generate_scenes
from depthlift.training.recipe import Data, Folder, Scenes

SCENES_AT_ONCE = {"cpu": 2, "cuda": 32}
MAX_TEXTURES = 500


class Image(NamedTuple):
    """photo uint8 (3, H, W); truth and known (1, H, W); a real sensor's coarse (1, h, w)."""

    photo: Tensor
    truth: Tensor
    known: Tensor
    coarse: Tensor | None = None
    trust: float = ALIGNED


class SceneSource:
    """A window sliding over endless scenes. Its contents depend on the step alone, so a resumed
    run sees what an unbroken one would."""

    name = "generated scenes"
    real_ratios: tuple[float, ...] = ()

    def __init__(
        self, settings: Scenes, data: Data, root: Path, seed: object, device: torch.device
    ) -> None:
        self.share = settings.share
        self._settings, self._seed, self._device = settings, seed, device
        self._size = max(settings.size, data.crop)
        self._at_once = SCENES_AT_ONCE[device.type]
        self._scenes_per_step = data.batch / settings.crops_per_scene
        self._chunks: dict[int, list[Image]] = {}
        self._textures: list[Tensor] = []
        if settings.textures:
            readers = list(open_dataset(root / settings.textures, training=True).pairs.values())
            spread = readers[:: -(-len(readers) // MAX_TEXTURES)]
            self._textures = [_channels_first(read().photo, device) for read in spread]

    def draw(self, dice: Dice, step: int) -> Image:
        oldest = int(step * self._scenes_per_step) // self._at_once
        index = oldest + dice.host.randrange(-(-self._settings.pool // self._at_once))
        if index not in self._chunks:
            self._chunks = {key: chunk for key, chunk in self._chunks.items() if key >= oldest}
            self._chunks[index] = self._generate(index)
        return dice.host.choice(self._chunks[index])

    def _generate(self, index: int) -> list[Image]:
        dice = Dice((self._seed, "scenes", index), self._at_once, self._device)
        settings, trust = self._settings, ALIGNED
        parallax = settings.parallax * (dice.host.random() < settings.second_views)
        if not parallax and dice.host.random() < settings.rooms:
            scenes = generate_rooms(dice, self._size, self._textures, settings.wander)
        else:
            scenes = generate_scenes(dice, self._size, self._textures, settings.wander, parallax)
        photos = photograph(dice, scenes.photo)
        if parallax and settings.realign:
            photos, trust = realign(dice, scenes, photos), REALIGNED
        return [
            Image((photo * 255).round().byte(), depth, depth > 0, trust=trust)
            for photo, depth in zip(photos, scenes.depth, strict=True)
        ]


class FolderSource:
    """A data set, read into memory once."""

    def __init__(self, settings: Folder, crop: int, root: Path, device: torch.device) -> None:
        dataset = open_dataset(root / settings.path, True, settings.gap).sample(settings.limit)
        self.name, self.share = dataset.name, settings.share
        self._images: list[Image] = []
        for name, read in dataset.pairs.items():
            image = _to_image(read(), settings.shrink, crop, device)
            if min(image.truth.shape[1:]) < crop:
                raise RecipeError(f"{name} in {settings.path} is smaller than the {crop} px crop")
            self._images.append(image)
        ratios = {
            crop / round(crop * image.coarse.shape[2] / image.truth.shape[2])
            for image in self._images
            if image.coarse is not None
        }
        if len(ratios) > 1:
            raise RecipeError(f"the pairs in {settings.path} differ in ratio: give each its folder")
        self.real_ratios = tuple(ratios)

    def draw(self, dice: Dice, step: int) -> Image:
        return dice.host.choice(self._images)


Source = SceneSource | FolderSource


def open_sources(
    data: Data, folders: Sequence[Folder], root: Path, seed: object, device: torch.device
) -> list[Source]:
    sources: list[Source] = [FolderSource(folder, data.crop, root, device) for folder in folders]
    if data.scenes:
        sources.append(SceneSource(data.scenes, data, root, seed, device))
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
