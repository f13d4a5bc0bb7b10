"""Which direction each channel of a convolution stands for, as symmetric training must know."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from torch import nn

from depthlift.core.architectures import SYMMETRIC_GROUP

# As x + iy. The other channels of a group have no direction.
GROUP_DIRECTIONS = [turn * z for z, turn in product((2 + 1j, 2 - 1j, 1), (1, 1j, -1, -1j))]


class Channel(NamedTuple):
    """A mirror turns a channel into the one of its family that points the mirrored way."""

    family: object
    towards: tuple[complex, ...] = ()


Channels = list[Channel]


def plain(count: int) -> Channels:
    """Maps with no direction."""
    return [Channel(object()) for _ in range(count)]


def pointing(directions: Sequence[complex]) -> Channels:
    family = object()
    return [Channel(family, (direction,)) for direction in directions]


def grouped(count: int) -> Channels:
    """The features inside a network."""
    undirected = SYMMETRIC_GROUP - len(GROUP_DIRECTIONS)
    groups = (
        pointing(GROUP_DIRECTIONS) + plain(undirected) for _ in range(0, count, SYMMETRIC_GROUP)
    )
    return [channel for group in groups for channel in group][:count]


def in_blocks(channels: Channels) -> Channels:
    """Four of each, to be shuffled into a block of 2x2 pixels."""
    corners = -1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j
    return [c._replace(towards=(*c.towards, corner)) for c in channels for corner in corners]


def declare(layer: nn.Module, takes: Channels | None = None, gives: Channels | None = None) -> None:
    """For a convolution whose inputs or outputs are not `grouped`."""
    vars(layer)["directions"] = takes, gives


def directions_of(layer: nn.Conv2d) -> tuple[Channels, Channels]:
    takes, gives = vars(layer).get("directions", (None, None))
    return takes or grouped(layer.in_channels), gives or grouped(layer.out_channels)


def convolution(takes: Channels, gives: Channels, size: int = 1, stride: int = 1) -> nn.Conv2d:
    layer = nn.Conv2d(len(takes), len(gives), size, stride, (size - stride + 1) // 2)
    declare(layer, takes, gives)
    return layer
