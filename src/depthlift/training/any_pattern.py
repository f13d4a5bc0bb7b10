"""One training example for depth of any pattern, made from a crop of a scene."""

from typing import NamedTuple

import torch
from torch import Tensor

from depthlift.core.trust import REALIGNED
from depthlift.nets.operators import resize_nearest
from depthlift.synthetic import faults, patterns
from depthlift.synthetic.camera import obscure, photograph, restyle
from depthlift.synthetic.misalignment import drift, stray
from depthlift.synthetic.patterns import Sight
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.sensors import reference
from depthlift.training.studio import Image

MIN_READINGS = 5
GREY_SHARE, OBSCURED_SHARE = 0.2, 0.15
OVERGROWN_SHARE = 0.6
# How often depth that was merely shrunk comes from a sensor too, whose edges are to be kept.
REFERENCE_SHARE = 0.7
# How often the photo is as after an imperfect warp, and by up to how many pixels.
REALIGNED_SHARE, REALIGNED_DRIFT = 0.03, 4
# How often the sky holds readings, and how often those are a renderer's huge stand-in.
READ_SKY_SHARE, HUGE_SKY_SHARE = 0.4, 0.3


class Example(NamedTuple):
    """Each has a batch axis of 1. `exact` is whether the depth was merely averaged down."""

    photo: Tensor
    depth: Tensor
    trust: Tensor
    truth: Tensor
    known: Tensor
    exact: Tensor


def draw_example(rng: Randomness, crop: Image, side: int) -> Example:
    """`crop` is a stack of one."""
    photo = crop.photo[:, rng.host.sample(range(3), 3)] / 255
    truth, known, rendered = crop.truth, crop.known, crop.beyond is not None
    sight = Sight(photo, truth, truth if crop.beyond is None else crop.beyond)
    if rendered and not known.all():
        sight, known = _with_sky(rng, sight, known)
    # Raising depth to a power gives scenes deeper and shallower than any we can build.
    power = rng.log_uniform(0.4, 1.5) ** rng.chance(0.5)
    sight = Sight(restyle(rng, sight.photo), sight.depth**power, sight.beyond**power)

    pattern = patterns.draw_pattern(rng, sight, side)
    # Only edges that arrive blended may be hedged: sharp ones must stay sharp, with no curtain.
    exact = pattern is patterns.averaged
    if exact and rng.host.random() < REFERENCE_SHARE and known.all():
        sight = sight._replace(depth=reference(rng, sight.depth, side))
    if pattern is patterns.lidar and rng.host.random() < OVERGROWN_SHARE:
        depth = faults.overgrow(rng, sight.depth)
        sight = Sight(sight.photo, depth, sight.beyond * (depth / sight.depth))
    depth = pattern(rng, sight, side)
    if pattern is not patterns.matched:
        depth = depth * resize_nearest(known, (side, side))
    if depth.count_nonzero() < MIN_READINGS:
        depth = patterns.picked(rng, sight, side)
    photo, trust = sight.photo, crop.trust
    if rng.host.random() < REALIGNED_SHARE:
        photo, trust = drift(rng, stray(rng, photo), REALIGNED_DRIFT), REALIGNED
    # Clean depth must be believed even against its photo.
    elif rng.host.random() < (0.3 if exact or pattern is patterns.picked else 0.1):
        photo = stray(rng, photo)
    if rng.host.random() < OBSCURED_SHARE:
        photo = obscure(rng, photo)
    photo = photograph(rng, photo) if rendered else photo
    photo = torch.where(rng.chance(GREY_SHARE), photo.mean(1, keepdim=True), photo)
    trusts = depth.new_full((1, 1, 1, 1), trust)
    return Example(photo, depth, trusts, sight.depth, known, depth.new_tensor([exact]))


def _with_sky(rng: Randomness, sight: Sight, ground: Tensor) -> tuple[Sight, Tensor]:
    beyond_all = rng.log_uniform(1.3, 4) * rng.log_uniform(1, 1e4) ** rng.chance(HUGE_SKY_SHARE)
    sky = (sight.depth * ground).amax().clamp(min=1) * beyond_all
    depth = torch.where(ground, sight.depth, sky)
    beyond = torch.where(ground, sight.beyond.minimum(sky), sky)
    return Sight(sight.photo, depth, beyond), ground | rng.chance(READ_SKY_SHARE)
