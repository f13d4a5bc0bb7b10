"""Training a network whose output flips and turns with its input.

Each channel stands for a direction, so a mirror permutes the channels. Weights start equal to
their mirror images, and gradients are averaged with theirs: every crop then teaches all eight of
its flips and turns at the cost of one. The trained network is an ordinary one.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from depthlift.nets.c2pd.network import C2pd
from depthlift.nets.chooser.network import Chooser
from depthlift.nets.directions import Channels, directions_of
from depthlift.nets.lift.network import Lift
from depthlift.nets.momnet.network import Momnet


class Mirror(NamedTuple):
    of_direction: Callable[[complex], complex]
    of_image: Callable[[Tensor], Tensor]


# Averaging over these in turn averages over all eight symmetries of the square.
MIRRORS = (
    Mirror(lambda z: -z.conjugate(), lambda image: image.flip(-1)),
    Mirror(lambda z: z.conjugate(), lambda image: image.flip(-2)),
    Mirror(lambda z: 1j * z.conjugate(), lambda image: image.mT),
)


def make_symmetric(network: nn.Module) -> None:
    """For new weights. Their variance is kept."""
    with torch.no_grad():
        for parameter, images in _mirror_images(network):
            parameter.copy_(_averaged(images, parameter) * 2 ** (len(MIRRORS) / 2))


def keep_symmetric(network: nn.Module) -> None:
    """For weights that are on their device."""
    for parameter, images in _mirror_images(network):
        parameter.register_hook(partial(_averaged, images))


def _averaged(images: list[Tensor], tensor: Tensor) -> Tensor:
    channels_last = tensor.movedim(1, -1) if tensor.ndim > 1 else tensor
    flat = channels_last.flatten()
    for image in images:
        flat = flat + flat.index_select(0, image)
    mean = flat.view_as(channels_last) / 2 ** len(images)
    return mean.movedim(-1, 1) if tensor.ndim > 1 else mean


def _mirror_images(network: nn.Module) -> Iterator[tuple[Tensor, list[Tensor]]]:
    """Each parameter and, for each mirror, where each of its elements is taken from."""
    for layer in _symmetric_part(network).modules():
        if not isinstance(layer, nn.Conv2d):
            continue
        outputs, inputs, *window = layer.weight.shape
        places = torch.arange(layer.weight.numel()).view(outputs, *window, inputs).movedim(-1, 1)
        takes, gives = directions_of(layer)
        kernels, biases = [], []
        for mirror in MIRRORS:
            rows, columns = _channels(mirror, gives), _channels(mirror, takes)
            kernels.append(mirror.of_image(places[rows][:, columns]).movedim(1, -1).flatten())
            biases.append(rows)
        for parameter, images in zip(layer.parameters(), (kernels, biases), strict=False):
            yield parameter, [image.to(parameter.device, torch.int32) for image in images]


def _symmetric_part(network: nn.Module) -> nn.Module:
    if not (isinstance(network, Chooser | Lift | C2pd | Momnet) and network.settings.symmetric):
        return nn.Identity()
    if isinstance(network, C2pd):
        return nn.ModuleList([network.first_extractor, network.extractors])
    return network


def _channels(mirror: Mirror, channels: Channels) -> Tensor:
    """The channel that the mirror turns each channel into."""
    turned = (c._replace(towards=tuple(map(mirror.of_direction, c.towards))) for c in channels)
    return torch.tensor([channels.index(channel) for channel in turned])
