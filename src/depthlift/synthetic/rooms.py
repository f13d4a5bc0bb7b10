"""Generated rooms: furniture in three dimensions, textured, lit by a lamp that casts shadows."""

import math
from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from depthlift.nets.derivatives import gradient
from depthlift.synthetic.filters import blur, displace, displace_depth, resize_depth
from depthlift.synthetic.furniture import MATERIALS, WALL, furnish
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.scenes import Picture, SceneBatch
from depthlift.synthetic.solids import Hits, SceneCamera, Solid, cast, looking_at
from depthlift.synthetic.textures import draw_colour, draw_texture

TEXTURE_SIDE, SHADOW_SIDE = 128, 128
# Rays per pixel, along each axis.
OVERSAMPLING = 1.5


def generate_rooms(
    rng: Randomness, size: int, photos: Sequence[Tensor] = (), wander: float = 0.0
) -> SceneBatch:
    """As `generate_scenes`, seen by one camera."""
    fine = round(size * OVERSAMPLING)
    views = [_room(rng.part(1), fine, photos) for _ in range(rng.count)]
    photo, depth = map(torch.cat, zip(*views, strict=True))
    # Real outlines are never quite straight.
    bend = rng.noise(fine, rng.grain(12, 60), 2) * rng.log_uniform(0.1, 1.5)
    stray = rng.noise(fine, rng.grain(6, 36), 2) * rng.uniform(0, 0.8) + 0.5 * rng.normal(2)
    photo = F.interpolate(displace(photo, bend), (size, size), mode="bilinear", antialias=True)
    depth = resize_depth(displace_depth(depth, bend + stray * wander * OVERSAMPLING), size)
    return SceneBatch(photo, depth, torch.zeros_like(photo[:, :2]))


def _room(rng: Randomness, size: int, photos: Sequence[Tensor]) -> Picture:
    draws = rng.host
    solids = furnish(draws)
    target = np.array([draws.gauss(0, 0.3), -draws.uniform(0.4, 1), 0.3])
    angle, distance = draws.uniform(-0.3, 1.1), draws.uniform(2.2, 3.6)
    place = -np.array(
        [distance * math.sin(angle), draws.uniform(0.7, 2), distance * math.cos(angle)]
    )
    camera = looking_at(target, place, rng.grain(1, 2.6))
    aside = np.array([draws.gauss(0, 1.2), -draws.uniform(0, 2), -0.5])
    lamp = looking_at(target, place + aside, 0.7)

    rays = camera.rays(size, rng.device)
    hits = cast(solids, camera, rays)
    normal, surface = _surfaces(solids, hits)
    colour, bumps = _paint(rng, solids, hits, surface, photos)
    points = rays * hits.depth + rays.new_tensor(camera.place)[:, None, None]
    lit = _lit(rng, solids, lamp, points + 0.03 * normal)

    log_depth = hits.depth.log()[None, None]
    # Corners, and whatever lies just behind an object, get less light from the room.
    hidden = (log_depth - blur(log_depth, rng.log_uniform(4, 20))).clamp(0, 0.05)
    around = (rng.normal(3) * normal).sum(1) * 0.12 + rng.noise(size, 150) * 0.1
    ambient = (1 + around) * (1 - hidden * rng.uniform(0, 6))
    facing = (-rays.new_tensor(lamp.turn[:, 2])[:, None, None] * normal).sum(0)
    facing = (facing + torch.add(*gradient(bumps)).clamp(-0.003, 0.003) * (0.4 * size)).clamp(0, 1)
    shine = facing.pow(16) * lit * rng.uniform(0, 0.5) * rng.chance(0.4)
    light = ambient.lerp(1.6 * facing * lit, rng.uniform(0.1, 0.65))
    return Picture(colour * light + shine, hits.depth + bumps)


def _surfaces(solids: Sequence[Solid], hits: Hits) -> tuple[Tensor, Tensor]:
    """Each pixel's unit normal (3, size, size), and its place on the surface (2, size, size)."""
    axes = np.array([solid.axes for solid in solids])
    lengths = np.linalg.norm(axes, axis=1)
    rounded = _of_each_pixel([solid.rounded for solid in solids], hits)
    flat = (hits.place.abs() > 0.999) * (1 - rounded)
    outward = hits.place * (flat + rounded * (1 - flat.amax(0)))
    normal = (_of_each_pixel(axes / lengths[:, None] ** 2, hits) * outward).sum(1)
    x, y, z = hits.place * _of_each_pixel(lengths, hits)
    surface = torch.stack([x + z * (1 - flat[1]), y + z * flat[1]])
    return normal * (normal.square().sum(0) + 1e-12).rsqrt(), surface


def _paint(
    rng: Randomness, solids: Sequence[Solid], hits: Hits, surface: Tensor, photos: Sequence[Tensor]
) -> tuple[Tensor, Tensor]:
    """Colour (1, 3, size, size), and the folds of soft things in metres (1, 1, size, size)."""
    sheets: list[Tensor] = []
    for _ in range(MATERIALS // 4):
        four = rng.part(4)
        texture = draw_texture(four, draw_colour(four), *four.axes(TEXTURE_SIDE), photos)
        folds = four.noise(TEXTURE_SIDE, rng.grain(12, 50))
        folds = torch.where(four.chance(0.5), folds.abs(), folds) * four.log_uniform(0.002, 0.03)
        sheets += torch.cat([texture, folds * four.chance(0.35)], 1)
    sheets[WALL] = sheets[WALL].lerp(sheets[WALL].mean((1, 2), keepdim=True), rng.grain(0.6, 1))

    looks = [(s.material, rng.grain(0.3, 2), rng.host.uniform(-1, 1)) for s in solids]
    material, density, offset = _of_each_pixel(looks, hits)
    # The sheet repeats, mirrored.
    u, v = (((surface * density + offset) % 2 - 1).abs() * 2 - 1) * 0.98
    grid = torch.stack([u, (v + 1 + 2 * material) / MATERIALS - 1], -1)
    painted = F.grid_sample(torch.cat(sheets, 1)[None], grid[None], align_corners=False)
    return painted[:, :3], painted[:, 3:]


def _lit(rng: Randomness, solids: Sequence[Solid], lamp: SceneCamera, points: Tensor) -> Tensor:
    """How much of the lamp each of the points (3, size, size) sees, from 0 to 1."""
    nearest = cast(solids, lamp, lamp.rays(SHADOW_SIDE, rng.device)).depth[None, None]
    seen = (points.permute(1, 2, 0) - points.new_tensor(lamp.place)) @ points.new_tensor(lamp.turn)
    grid = seen[None, ..., :2] / seen[..., 2:].clamp(min=0.1) * (2 * lamp.focal)
    blocker = F.grid_sample(nearest, grid, padding_mode="border", align_corners=False)
    return blur(((blocker - seen[..., 2]) * 10 + 1.5).clamp(0, 1), rng.log_uniform(1, 8))


def _of_each_pixel(values: object, hits: Hits) -> Tensor:
    """One entry (...) per solid, to (..., size, size)."""
    table = hits.depth.new_tensor(np.asarray(values)).movedim(0, -1).contiguous()
    return table.index_select(-1, hits.solid.flatten()).unflatten(-1, hits.solid.shape)
