"""Training batches: crops of the sources, augmented, with the coarse depth a model is given."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from depthlift.core.trust import UNGUIDED
from depthlift.nets.operators import shrink_bicubic
from depthlift.synthetic.dice import Dice
from depthlift.synthetic.misalignment import drift, stray
from depthlift.synthetic.sensors import TRAINING_SHARES, clean
from depthlift.training.recipe import Data
from depthlift.training.sources import Image, Source

SENSORS_PER_BATCH = 3


class Batch(NamedTuple):
    """A network's inputs, then truth and known (N, 1, H, W)."""

    photo: Tensor
    depth: Tensor
    valid: Tensor
    trust: Tensor
    truth: Tensor
    known: Tensor

    @property
    def inputs(self) -> tuple[Tensor, ...]:
        return self.photo, self.depth, self.valid, self.trust


def draw_batch(dice: Dice, sources: Sequence[Source], data: Data, step: int) -> Batch:
    """`dice.count` crops. They share one ratio, so real coarse depth fills a batch by itself."""
    (lead,) = dice.host.choices(sources, [source.share for source in sources])
    mix = [lead] if lead.real_ratios else [source for source in sources if not source.real_ratios]
    chosen = dice.host.choices(mix, [source.share for source in mix], k=dice.count)
    images = [source.draw(dice, step) for source in chosen]
    crops = [_turn(dice, _busy_crop(dice, image, data.crop)) for image in images]
    photo, truth, known, *coarse = map(torch.stack, zip(*crops, strict=True))

    photo = photo[:, dice.host.sample(range(3), 3)] / 255
    if data.drift:
        photo = drift(dice, photo, data.drift)
    trust = torch.tensor([image.trust for image in images], device=dice.device).view(-1, 1, 1, 1)
    trust = torch.where(dice.chance(data.unguided), UNGUIDED, trust)
    side = round(data.crop / dice.host.choice(data.ratios))
    if not coarse and data.input == "sensor":
        parts = zip(photo.chunk(SENSORS_PER_BATCH), truth.chunk(SENSORS_PER_BATCH), strict=True)
        sensed = (_sense(dice.part(len(part[0])), *part, side) for part in parts)
        photo, *coarse = map(torch.cat, zip(*sensed, strict=True))
    depth, valid, truth = _input_and_target(dice.chance(data.inverted), side, truth, *coarse)
    return Batch(photo, depth, valid, trust, truth, known.float())


def _sense(dice: Dice, photo: Tensor, truth: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """The photo and a sensor's reading. Clean depth must be believed even against its photo."""
    (sensor,) = dice.host.choices(*zip(*TRAINING_SHARES.items(), strict=True))
    return stray(dice, photo) if sensor is clean else photo, sensor(dice, truth, side)


def _input_and_target(
    invert: Tensor, side: int, truth: Tensor, coarse: Tensor | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    """Depth, its mask and the truth. Some are inverted, so that a model takes disparity too."""
    target = torch.where(invert, 1 / truth, truth)
    if coarse is None:
        depth = shrink_bicubic(target, (side, side))
        return depth, torch.ones_like(depth), target
    valid = coarse > 0
    return torch.where(invert & valid, 1 / coarse, coarse), valid.float(), target


def _busy_crop(dice: Dice, image: Image, size: int) -> list[Tensor]:
    """The busier of two random crops: flat walls teach little."""
    first, second = _crop(dice, image, size), _crop(dice, image, size)
    busier = _busyness(first[1]) > _busyness(second[1])
    # Choosing on the device spares a GPU a wait for each crop.
    return [torch.where(busier, a, b) for a, b in zip(first, second, strict=True)]


def _busyness(truth: Tensor) -> Tensor:
    sparse = truth[:, ::4, ::4].log()
    return sparse.diff(dim=1).square().mean() + sparse.diff(dim=2).square().mean()


def _crop(dice: Dice, image: Image, size: int) -> list[Tensor]:
    """Photo, truth, known and any coarse depth, cut on the coarse grid."""
    grid = image.truth if image.coarse is None else image.coarse
    ratio = image.truth.shape[2] / grid.shape[2]
    side = round(size / ratio)
    # Drawn past the border and pushed back, or the border itself would hardly ever be seen.
    row, column = (
        min(max(dice.host.randint(-side // 4, length - side + side // 4), 0), length - side)
        for length in grid.shape[1:]
    )
    top = min(round(row * ratio), image.truth.shape[1] - size)
    left = min(round(column * ratio), image.truth.shape[2] - size)
    planes = [plane[:, top : top + size, left : left + size] for plane in image[:3]]
    if image.coarse is not None:
        planes.append(image.coarse[:, row : row + side, column : column + side])
    return planes


def _turn(dice: Dice, planes: list[Tensor]) -> list[Tensor]:
    flips = [axis for axis in (1, 2) if dice.host.random() < 0.5]
    axes = dice.host.choice([(0, 1, 2), (0, 2, 1)])
    return [plane.flip(flips).permute(axes) for plane in planes]
