"""Training batches: crops of the sources, augmented, with the depth that a model is given."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from depthlift.core.architectures import HINT_CHANNELS
from depthlift.core.trust import UNGUIDED
from depthlift.nets.operators import shrink_bicubic
from depthlift.synthetic.misalignment import drift, stray
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.sensors import TRAINING_SHARES, clean
from depthlift.training.any_pattern import draw_example
from depthlift.training.crops import cut_crops, turned
from depthlift.training.recipe import Data
from depthlift.training.sources import Source
from depthlift.training.studio import Image, sent

SENSORS_PER_BATCH = 3
HINT_DROPOUT = 0.15
# How many crops get noise, and the least as a share of the greatest.
NOISY_SHARE, LEAST_NOISE = 0.17, 0.05


class Batch(NamedTuple):
    """A network's inputs; truth and known (N, 1, H, W); which crops' depth was merely
    averaged down (N,); and hints, for a network that takes them."""

    photo: Tensor
    depth: Tensor
    valid: Tensor
    trust: Tensor
    truth: Tensor
    known: Tensor
    exact: Tensor | None = None
    hints: Tensor | None = None

    @property
    def inputs(self) -> tuple[Tensor, ...]:
        hints = () if self.hints is None else (self.hints,)
        return self.photo, self.depth, self.valid, self.trust, *hints


def draw_batch(rng: Randomness, sources: Sequence[Source], data: Data, step: int) -> Batch:
    """`rng.count` crops. They share one ratio, so real coarse depth fills a batch by itself."""
    (lead,) = rng.host.choices(sources, [source.share for source in sources])
    mix = [lead] if lead.real_ratios else [source for source in sources if not source.real_ratios]
    chosen = rng.host.choices(mix, [source.share for source in mix], k=rng.count)
    images = [source.draw(rng, step) for source in chosen]
    if data.input == "any" and not lead.real_ratios:
        # The sensors have no favourite direction but the one that real ones have: no turning.
        crops = [cut_crops(rng, [image], data.crop, data.plain) for image in images]
        batch = _any_pattern_batch(rng, crops, data)
    else:
        crops = [turned(rng, cut_crops(rng, images, data.crop, data.plain))]
        trust = sent(torch.tensor([image.trust for image in images]), rng.device)
        batch = _coarse_batch(rng, crops[0], trust.view(-1, 1, 1, 1), data)
    if hints := [crop.hints for crop in crops if crop.hints is not None]:
        kept = (rng.uniform(0, 1, HINT_CHANNELS) > HINT_DROPOUT) & ~rng.chance(data.unhinted)
        batch = batch._replace(hints=torch.cat(hints).float() * kept / (1 - HINT_DROPOUT))
    return batch


def _any_pattern_batch(rng: Randomness, crops: Sequence[Image], data: Data) -> Batch:
    side = round(data.crop / rng.host.choice(data.ratios))
    examples = (draw_example(rng.part(1), crop, side) for crop in crops)
    photo, depth, trust, truth, known, exact = map(torch.cat, zip(*examples, strict=True))
    photo, trust = _doubted(rng, photo, trust, data)
    depth, valid, truth = _input_and_target(rng.chance(data.inverted), side, truth, depth)
    # A compiled step is tied to its inputs' layout in memory.
    planes = photo, depth, valid, trust, truth, known.float(), exact
    return Batch(*(plane.contiguous() for plane in planes))


def _coarse_batch(rng: Randomness, crops: Image, trust: Tensor, data: Data) -> Batch:
    photo, truth, known, *coarse = (plane for plane in crops[:4] if plane is not None)
    if not data.plain:
        photo = torch.stack([photo[:, channel] for channel in rng.host.sample(range(3), 3)], 1)
    photo, trust = _doubted(rng, photo / 255, trust, data)
    side = round(data.crop / rng.host.choice(data.ratios))
    if not coarse and data.input == "sensor":
        parts = zip(photo.chunk(SENSORS_PER_BATCH), truth.chunk(SENSORS_PER_BATCH), strict=True)
        sensed = (_sense(rng.part(len(part[0])), *part, side) for part in parts)
        photo, *coarse = map(torch.cat, zip(*sensed, strict=True))
    depth, valid, truth = _input_and_target(rng.chance(data.inverted), side, truth, *coarse)
    if data.noise:
        span = truth.amax((2, 3), keepdim=True) - truth.amin((2, 3), keepdim=True)
        deviation = span * data.noise * rng.log_uniform(LEAST_NOISE, 1) * rng.chance(NOISY_SHARE)
        depth = depth + valid * deviation * rng.normal(1, *depth.shape[-2:])
    return Batch(photo, depth, valid, trust, truth, known.float())


def _doubted(rng: Randomness, photo: Tensor, trust: Tensor, data: Data) -> tuple[Tensor, Tensor]:
    if data.drift:
        photo = torch.where(rng.chance(data.drifted), drift(rng, photo, data.drift), photo)
    return photo, torch.where(rng.chance(data.unguided), UNGUIDED, trust)


def _sense(rng: Randomness, photo: Tensor, truth: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """The photo and a sensor's reading. Clean depth must be believed even against its photo."""
    (sensor,) = rng.host.choices(*zip(*TRAINING_SHARES.items(), strict=True))
    return stray(rng, photo) if sensor is clean else photo, sensor(rng, truth, side)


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
