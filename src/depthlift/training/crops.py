"""Cutting training images down to crops."""

from collections.abc import Sequence

import torch
from torch import Tensor

from depthlift.core.architectures import HINT_CELL
from depthlift.synthetic.randomness import Randomness
from depthlift.training.studio import Image, each_plane

# Or any glimpse of sky would outweigh a room full of furniture.
BUSYNESS_CAP = 0.1
# Glass is rare, and has much to teach.
GLASS_BUSYNESS = 0.05


def cut_crops(rng: Randomness, images: Sequence[Image], size: int, plain: bool) -> Image:
    """One crop of each image, stacked. Unless `plain`, each is the busier of two: flat walls
    teach little."""

    def at_random() -> Image:
        crops = (_random_crop(rng, image, size) for image in images)
        return each_plane(lambda *planes: torch.stack(planes), *crops)

    if plain:
        return at_random()
    first, second = at_random(), at_random()
    busier = _busyness(first) > _busyness(second)
    return each_plane(lambda a, b: torch.where(busier, a, b), first, second)


def turned(rng: Randomness, crops: Image) -> Image:
    """Each of the stacked crops, in one of its eight flips and turns."""
    across, down, diagonally = (rng.chance(0.5) for _ in range(3))

    def turn(plane: Tensor) -> Tensor:
        plane = torch.where(across, plane.flip(3), plane)
        plane = torch.where(down, plane.flip(2), plane)
        return torch.where(diagonally, plane.mT, plane).contiguous()

    return each_plane(turn, crops)


def _busyness(crops: Image) -> Tensor:
    def mean(x: Tensor) -> Tensor:
        return x.float().mean((2, 3), keepdim=True)

    sparse = crops.truth[..., ::4, ::4].log()
    down, across = (sparse.diff(dim=axis).square().clamp(max=BUSYNESS_CAP) for axis in (2, 3))
    glass = 0 if crops.beyond is None else mean((crops.beyond > crops.truth)[..., ::4, ::4])
    return mean(down) + mean(across) + GLASS_BUSYNESS * glass


def _random_crop(rng: Randomness, image: Image, size: int) -> Image:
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

    return each_plane(cut, image)
