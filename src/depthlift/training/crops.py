"""Cutting a training image down to a crop."""

from collections.abc import Callable

import torch
from torch import Tensor

from depthlift.core.architectures import HINT_CELL
from depthlift.synthetic.randomness import Randomness
from depthlift.training.sources import Image

# Or any glimpse of sky would outweigh a room full of furniture.
BUSYNESS_CAP = 0.1
# Glass is rare, and has much to teach.
GLASS_BUSYNESS = 0.05


def busy_crop(rng: Randomness, image: Image, size: int) -> Image:
    """The busier of two random crops: flat walls teach little."""
    first, second = random_crop(rng, image, size), random_crop(rng, image, size)
    busier = _busyness(first) > _busyness(second)
    # Choosing on the device spares a GPU a wait for each crop.
    return _each_plane(lambda a, b: torch.where(busier, a, b), first, second)


def turned(rng: Randomness, image: Image) -> Image:
    flips = [axis for axis in (1, 2) if rng.host.random() < 0.5]
    axes = rng.host.choice([(0, 1, 2), (0, 2, 1)])
    return _each_plane(lambda plane: plane.flip(flips).permute(axes), image)


def _each_plane(change: Callable[..., Tensor], *images: Image) -> Image:
    fields = zip(*images, strict=True)
    return Image._make(change(*f) if isinstance(f[0], Tensor) else f[0] for f in fields)


def _busyness(crop: Image) -> Tensor:
    sparse = crop.truth[:, ::4, ::4].log()
    down, across = (sparse.diff(dim=axis).square().clamp(max=BUSYNESS_CAP) for axis in (1, 2))
    glass = 0 if crop.beyond is None else (crop.beyond > crop.truth)[:, ::4, ::4].float().mean()
    return down.mean() + across.mean() + GLASS_BUSYNESS * glass


def random_crop(rng: Randomness, image: Image, size: int) -> Image:
    """Cut on the grid of any coarse depth, or else of any hints."""
    grid = next(plane for plane in (image.coarse, image.hints, image.truth) if plane is not None)
    ratio = image.truth.shape[2] / grid.shape[2]
    side = round(size / ratio)
    # Drawn past the border and pushed back, or the border itself would hardly ever be seen.
    row, column = (
        min(max(rng.host.randint(-side // 4, length - side + side // 4), 0), length - side)
        for length in grid.shape[1:]
    )

    def cut(plane: Tensor) -> Tensor:
        scale = plane.shape[2] / grid.shape[2]
        extent = size // HINT_CELL if plane is image.hints else side if plane is grid else size
        top = min(round(row * scale), plane.shape[1] - extent)
        left = min(round(column * scale), plane.shape[2] - extent)
        return plane[:, top : top + extent, left : left + extent]

    return _each_plane(cut, image)
