"""A lit place, and what a camera sees of it: soft shadows, gloss and glass, but no noise."""

from typing import NamedTuple

import cv2
import numpy as np
import torch

from depthlift.core.resample import resize_nearest
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.solids import SceneCamera
from depthlift.synthetic.worlds.catalogue import Catalogue
from depthlift.synthetic.worlds.places import draw_place
from depthlift.synthetic.worlds.tracer import SKY, Surfaces, Tracer, dot, unit_vectors

GAMMA = 2.2
# Rays per pixel, along each axis.
OVERSAMPLING = 1.5
# Each pixel of a tile this wide probes the light in its own direction, and they pool the results.
TILE = 5
# A ray leaves this far from its surface, as a share of the surface's distance.
CLEARANCE = 0.002
GLASS_LAYERS = 4
MIRROR_FROM_GLOSS = 0.7


class Rendering(NamedTuple):
    """photo uint8 (side, side, 3); depth (side, side) in metres, `SKY` where there is nothing;
    `beyond`, the same with all glass taken away; and pose (4, 4), from camera to world."""

    photo: np.ndarray
    depth: np.ndarray
    beyond: np.ndarray
    pose: np.ndarray
    focal: float


class World:
    """One place under one light, so that its views agree with each other."""

    def __init__(self, catalogue: Catalogue, seed: object) -> None:
        rng = Randomness(seed, 1)
        self._place = draw_place(catalogue, rng)
        self._tracer = Tracer(self._place.meshes)
        numbers = np.random.default_rng(rng.host.getrandbits(63))
        self._lamp_share = rng.host.uniform(0.15, 0.85)
        self._lamp_width = rng.grain(0.005, 0.25) * float(np.linalg.norm(self._place.lamp))
        self._lamp_colour, self._sky = np.exp(numbers.normal(0, 0.12, (2, 3)), dtype=np.float32)
        self._brightest = unit_vectors(numbers.normal((0, -1, -0.5), 0.7)).astype(np.float32)

    def camera(self) -> SceneCamera:
        """A new viewpoint, from which nothing blocks the lens."""
        for _ in range(20):
            camera = self._place.camera()
            depth = self._tracer.distances(camera.place, _rays(camera, 16))
            if np.percentile(depth, 15) > max(self._place.reach, 0.04 * np.median(depth)):
                break
        return camera

    def render(self, camera: SceneCamera, side: int) -> Rendering:
        fine = round(side * OVERSAMPLING)
        rays, origin = _rays(camera, fine), camera.place.astype(np.float32)
        seen = self._tracer.surfaces(origin, rays, 1 / (camera.focal * fine))
        points = origin + rays * seen.distance[:, None]
        rays = unit_vectors(rays)
        light = self._shade(seen, points, rays, *self._openness(seen, points, fine))
        self._add_reflections(light, seen, points, rays)
        beyond = self._see_through(light, seen, points, rays)

        light = cv2.resize(light.reshape(fine, fine, 3), (side, side), interpolation=cv2.INTER_AREA)
        exposed = light * (0.7 / (np.percentile(light[::4, ::4], 92) + 0.02))
        photo = (255 * exposed.clip(0, 1) ** (1 / GAMMA)).round().astype(np.uint8)
        depth = self._tracer.distances(origin, _rays(camera, side)).reshape(side, side)
        further = resize_nearest(beyond.reshape(fine, fine), (side, side))
        pose = np.vstack([np.c_[camera.turn, camera.place], (0, 0, 0, 1)])
        return Rendering(photo, depth, np.minimum(depth + further, SKY), pose, camera.focal * side)

    def _openness(self, seen: Surfaces, points: np.ndarray, side: int) -> np.ndarray:
        """How much of the lamp, and of the ambient light, reaches each point: (2, N, 1)."""
        tiles = -(-side // TILE)
        probes = np.tile(_spread_directions(), (tiles, tiles, 1))[:side, :side].reshape(-1, 3)
        starts = points + seen.normal * (CLEARANCE * seen.distance[:, None])
        to_lamp = self._place.lamp.astype(np.float32) + probes * self._lamp_width - starts
        lit = self._tracer.distances(starts, to_lamp) > 1
        free = self._tracer.distances(starts, unit_vectors(seen.normal * 1.05 + probes))
        ambient = 1 - 0.85 * np.exp(-free / self._place.reach)
        found = np.stack([lit, ambient]).reshape(2, side, side)
        normal = np.ascontiguousarray(seen.normal.T).reshape(3, side, side)
        return _pooled(found, normal, np.log(seen.distance).reshape(side, side)).reshape(2, -1, 1)

    def _shade(
        self,
        seen: Surfaces,
        points: np.ndarray,
        rays: np.ndarray,
        lit: np.ndarray | float = 0.6,
        ambient: np.ndarray | float = 0.7,
    ) -> np.ndarray:
        """Linear light (N, 3) that comes back along unit `rays`."""
        to_lamp = self._place.lamp.astype(np.float32) - points
        falloff = float(self._place.lamp @ self._place.lamp) / (dot(to_lamp, to_lamp) + 0.5)
        to_lamp = unit_vectors(to_lamp)
        direct = dot(seen.normal, to_lamp).clip(0) * lit * falloff * (1.6 * self._lamp_share)
        around = ambient * (1 + 0.5 * dot(seen.normal, self._brightest)) * (1 - self._lamp_share)
        gloss = seen.gloss[:, None]
        halfway = dot(seen.normal, unit_vectors(to_lamp - rays))
        shine = np.exp(((halfway - 1) * (10 + 150 * gloss)).clip(-20)) * gloss * direct
        light = (seen.colour**GAMMA + 0.01) * (direct * self._lamp_colour + around) + shine
        light[seen.distance >= SKY] = self._sky * (0.7, 0.85, 1.1)
        return light

    def _follow(self, points: np.ndarray, rays: np.ndarray) -> tuple[Surfaces, np.ndarray]:
        starts = points + rays * (CLEARANCE * self._place.reach)
        seen = self._tracer.surfaces(starts, rays, 0.003)
        return seen, starts + rays * seen.distance[:, None]

    def _add_reflections(
        self, light: np.ndarray, seen: Surfaces, points: np.ndarray, rays: np.ndarray
    ) -> None:
        mirrors = np.flatnonzero((seen.gloss > MIRROR_FROM_GLOSS) | seen.glass)
        if not len(mirrors):
            return
        normal, rays = seen.normal[mirrors], rays[mirrors]
        facing = -dot(normal, rays)
        rays = rays + 2 * facing * normal
        reflected = self._shade(*self._follow(points[mirrors], rays), rays)
        light[seen.glass] *= 0.1
        light[mirrors] += (0.04 + 0.5 * (1 - facing) ** 4) * reflected

    def _see_through(
        self, light: np.ndarray, seen: Surfaces, points: np.ndarray, rays: np.ndarray
    ) -> np.ndarray:
        """Adds the light from behind glass, and gives how much farther that lies."""
        further, index = np.zeros(len(light), np.float32), np.arange(len(light))
        passed = np.ones_like(light[:, :1])
        for _ in range(GLASS_LAYERS):
            glass = seen.glass
            if not glass.any():
                break
            index, normal, rays = index[glass], seen.normal[glass], rays[glass]
            grazing = 1 + dot(normal, rays)
            passed = passed[glass] * (0.93 - 0.7 * grazing**3)
            rays = unit_vectors(rays - 0.15 * grazing * normal)
            seen, points = self._follow(points[glass], rays)
            light[index] += (
                passed * self._shade(seen, points, rays) * (1 - 0.95 * seen.glass[:, None])
            )
            further[index] += seen.distance
        return further


def _rays(camera: SceneCamera, side: int) -> np.ndarray:
    return camera.rays(side, torch.device("cpu")).flatten(1).T.contiguous().numpy()


def _spread_directions() -> np.ndarray:
    """(TILE, TILE, 3), evenly over the sphere, with neighbours far apart."""
    order = np.arange(TILE**2) * 7 % TILE**2
    height, angle = 1 - 2 * (order + 0.5) / TILE**2, order * np.pi * (3 - 5**0.5)
    ring = np.sqrt(1 - height**2) * np.exp(1j * angle)
    return np.stack([ring.real, height, ring.imag], -1).reshape(TILE, TILE, 3).astype(np.float32)


def _pooled(found: np.ndarray, normal: np.ndarray, log_depth: np.ndarray) -> np.ndarray:
    """The mean of `found` (C, H, W) over each pixel's tile, within its own surface."""
    for axis in (-1, -2):
        total, weight = found.copy(), np.ones_like(log_depth)
        for step in range(1, TILE // 2 + 1):
            alike = (normal * np.roll(normal, step, axis)).sum(0) > 0.7
            alike &= np.abs(log_depth - np.roll(log_depth, step, axis)) < 0.02 * step
            total += np.roll(found, step, axis) * alike + np.roll(found * alike, -step, axis)
            weight += alike
            weight += np.roll(alike, -step, axis)
        found = total / weight
    return found
