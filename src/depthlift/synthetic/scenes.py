"""Generated scenes: layers of shaded, textured shapes in front of a backdrop."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from depthlift.nets.derivatives import gradient
from depthlift.synthetic.filters import blur, displace
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.shapes import draw_shape
from depthlift.synthetic.textures import draw_colour, draw_texture

PAINT_SHARE = 0.12
CAMOUFLAGE_SHARE = 0.15


class Picture(NamedTuple):
    """A photo (N, 3, size, size) in about 0..1 and its depth (N, 1, size, size)."""

    photo: Tensor
    depth: Tensor


class SceneBatch(NamedTuple):
    """`shift` (N, 2, size, size) leads from each depth pixel to its place in the photo."""

    photo: Tensor
    depth: Tensor
    shift: Tensor


class Layer(NamedTuple):
    """One object, over the whole image. Outlines are signed distances, positive inside."""

    colour: Tensor
    depth: Tensor
    colour_outline: Tensor
    depth_outline: Tensor
    shadow: Tensor


def generate_scenes(
    rng: Randomness,
    size: int,
    photos: Sequence[Tensor] = (),
    wander: float = 0.0,
    parallax: float = 0.0,
) -> SceneBatch:
    """`rng.count` scenes, with depth in metres. `photos` lend textures.

    Depth edges stray about `wander` pixels from colour edges, as in measured ground truth.
    With `parallax`, a second camera takes the photo, and sees near objects up to about that many
    pixels from where the depth has them.
    """
    light = rng.normal(2) * 0.4
    colours = [draw_colour(rng)]
    distance = rng.log_uniform(1, 6)
    u, v = rng.axes(size)
    backdrop = _relief(rng, u, v) * rng.uniform(0.2, 1)
    texture = draw_texture(rng, colours[0], u, v, photos)
    view = Picture(texture * _shading(rng, backdrop, light), distance * backdrop.exp())

    layers = rng.host.randint(5, 22)
    depth_range = rng.log_uniform(0.15, 1.5)
    baseline = rng.normal(2) * parallax / 2 / depth_range.expm1()

    def shift_at(depth: Tensor) -> Tensor:
        return baseline * (distance / depth - (depth_range / 2).exp())

    second = Picture(*_from_aside(view, shift_at(view.depth))) if parallax else view
    for index in range(layers):
        echo = rng.host.choice(colours) * (1 + 0.06 * rng.normal(3))
        colours.append(torch.where(rng.chance(CAMOUFLAGE_SHARE), echo, draw_colour(rng)))
        u, v = rng.axes(size)
        outline = draw_shape(rng, u, v)
        relief = _relief(rng, u, v) * depth_range.clamp(max=1) - _bulge(rng, outline)
        nearness = depth_range * (index + rng.uniform(0, 2)) / layers
        stray = rng.noise(size, rng.grain(4, 24)) * rng.uniform(0, 0.8) + 0.5 * rng.normal()
        layer = Layer(
            colour=draw_texture(rng, colours[-1], u, v, photos) * _shading(rng, relief, light),
            depth=distance * (relief - nearness).exp(),
            colour_outline=outline,
            depth_outline=outline + wander * stray,
            shadow=_shadow(rng, outline),
        )
        # In a second view, paint would need the parallax of whatever it lies on.
        paint = rng.chance(0 if parallax else PAINT_SHARE)
        if parallax:
            second = _draw(second, Layer(*_from_aside(layer, shift_at(layer.depth))), paint)
        view = _draw(view, layer, paint)

    soft_edges = rng.uniform(0, 0.8) * wander * rng.chance(0.3)
    photo = second.photo if parallax else view.photo
    return SceneBatch(photo, blur(view.depth, soft_edges), shift_at(view.depth))


def _from_aside(planes: Sequence[Tensor], shift: Tensor) -> Sequence[Tensor]:
    """One surface as the second camera sees it. Its shift is smooth, so it inverts by iteration."""
    back = -displace(shift, -shift)
    return displace(torch.cat(tuple(planes), 1), back).split([p.shape[1] for p in planes], 1)


def _relief(rng: Randomness, u: Tensor, v: Tensor) -> Tensor:
    """Log depth of a tilted surface, which may have a crease and bumps."""
    size = u.shape[-1]
    tilt = (u * rng.normal() + v * rng.normal()) * rng.log_uniform(0.02, 0.35)
    crease = u.abs() * 0.3 * rng.normal() * rng.chance(0.35)
    grain = rng.grain(12, 100)
    bumps = rng.noise(size, grain)
    folds = torch.where(rng.chance(0.3), bumps.abs(), bumps)
    return (tilt + crease + folds * grain * rng.log_uniform(0.01, 0.2) * rng.chance(0.45)) / size


def _bulge(rng: Randomness, outline: Tensor) -> Tensor:
    """How far a rounded object's middle stands out from its rim, in log depth."""
    radius = rng.log_uniform(4, 60)
    inset = 1 - (outline / radius).clamp(0, 1)
    height = radius * rng.uniform(0, 0.4) * rng.chance(0.55) / outline.shape[-1]
    return height * (1.02 - inset * inset).sqrt()


def _shading(rng: Randomness, relief: Tensor, light: Tensor) -> Tensor:
    size = relief.shape[-1]
    dx, dy = gradient(relief * 3 * size)
    facing = (dx * light[:, :1] + dy * light[:, 1:]).tanh()
    return 1 + 0.6 * facing + rng.noise(size, 100) * rng.uniform(0, 0.15)


def _shadow(rng: Randomness, outline: Tensor) -> Tensor:
    reach = round(rng.grain(1, 16))
    offset = [rng.host.randint(-reach, reach) for _ in range(2)]
    cast = (outline.roll(offset, (2, 3)) / rng.log_uniform(0.5, 8)).clamp(min=-20).sigmoid()
    return cast * rng.uniform(0, 0.6) * rng.chance(0.5)


def _draw(view: Picture, layer: Layer, paint: Tensor) -> Picture:
    """Puts the layer where it is nearer than the view. Paint changes the colour alone."""
    in_front = (4000 * (1 - layer.depth / view.depth) + 0.5).clamp(0, 1)
    coverage = (layer.colour_outline + 0.5).clamp(0, 1) * in_front
    photo = (view.photo * (1 - layer.shadow * in_front * ~paint)).lerp(layer.colour, coverage)
    covers = (layer.depth_outline > 0) & ~paint
    return Picture(photo, torch.where(covers, layer.depth.minimum(view.depth), view.depth))
