"""The things that fill a world, each drawn at random and added to one list of meshes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from depthlift.synthetic.arrays import photo_array
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.solids import BOX, CYLINDER, Solid, rotation
from depthlift.synthetic.textures import draw_colour, draw_texture
from depthlift.synthetic.worlds.catalogue import Catalogue, Piece
from depthlift.synthetic.worlds.meshes import (
    TEXTURE_SIDE,
    Material,
    Mesh,
    loose_triangles,
    solid_mesh,
    surface,
    turned,
)

Point = Sequence[float] | np.ndarray

GLASS = Material((0.9, 0.93, 0.92), gloss=1, glass=True)


class Props:
    """Places are (x, y, z) in metres, at the foot of a thing."""

    def __init__(self, catalogue: Catalogue, rng: Randomness) -> None:
        self.meshes: list[Mesh] = []
        self.draws = rng.host
        self._catalogue, self._dice = catalogue, rng
        self._numbers = np.random.default_rng(rng.host.getrandbits(63))

    def material(self, plain: float = 0.3, tile: tuple[float, float] = (0.2, 2)) -> Material:
        """Paint, with the chance `plain`, or else a texture that repeats every `tile` metres."""
        rng, draws = self._dice, self.draws
        colour, gloss = draw_colour(rng), draws.choice([0, 0, draws.random()])
        if draws.random() < plain:
            return Material(tuple(colour.flatten().tolist()), gloss=gloss)
        if draws.random() < 0.7:
            texture = draws.choice(self._catalogue.textures)
        else:
            drawn = draw_texture(rng, colour, *rng.axes(TEXTURE_SIDE), ())
            texture = photo_array(drawn.clamp(0, 1))
        return Material(texture=texture, repeats_per_metre=1 / rng.grain(*tile), gloss=gloss)

    def pick(self, wanted: Callable[[Piece], bool]) -> Piece:
        pieces = self._catalogue.pieces
        return self.draws.choice([piece for piece in pieces if wanted(piece)] or pieces)

    def piece(self, piece: Piece, at: Point, turn: float, scale: float = 1) -> None:
        """Some parts get another material, so that no model is known by its colours."""
        gloss = self.draws.choice([0, self.draws.random()])
        repaint = self.draws.choice([0, 0.3, 0.8])
        for mesh in piece.meshes:
            if not mesh.material.glass and self.draws.random() < repaint / len(piece.meshes) ** 0.3:
                mesh = mesh.made_of(self.material(0.5, (0.1, 1)))
            elif not mesh.material.glass:
                mesh = replace(mesh, material=replace(mesh.material, gloss=gloss))
            self._add(mesh, at, scale * rotation(0, turn, 0))

    def box(self, at: Point, size: Point, material: Material, turn: float = 0) -> None:
        half = np.divide(size, 2)
        solid = Solid(at - half * (0, 1, 0), rotation(0, turn, 0) * half, BOX, 0)
        self.meshes.append(solid_mesh(solid, material))

    def rod(self, start: Point, end: Point, radius: float, material: Material) -> None:
        along = np.subtract(end, start) / 2
        across = np.linalg.svd(along[None])[2][1:] * radius
        axes = np.stack([across[0], along, across[1]], 1)
        self.meshes.append(solid_mesh(Solid(start + along, axes, CYLINDER, 0), material))

    def railing(self, start: np.ndarray, step: np.ndarray, height: float, radius: float) -> None:
        material, count, up = self.material(0.9), self.draws.randint(3, 24), (0, -height, 0)
        for foot in start + np.arange(count + 1)[:, None] * step:
            self.rod(foot, foot + up, radius, material)
        self.rod(start + up, start + count * step + up, 1.5 * radius, material)

    def vessel(self, at: Point, height: float, material: Material) -> None:
        """A bottle, a vase or a cup, standing or on its side."""
        draws = self.draws
        knots = [1, draws.uniform(0.8, 1.1), draws.uniform(0.8, 1.1), draws.uniform(0.2, 1.2)]
        levels = np.linspace(0, 1, 14)
        radii = np.interp(levels, (0, 0.3, 0.6, 0.85), knots) * height * draws.uniform(0.13, 0.45)
        mesh = turned(np.r_[1e-4, radii], np.r_[0, levels * height]).made_of(material)
        if draws.random() < 0.25:
            mesh = mesh.moved(rotation(math.pi / 2, 0, 0), np.array([0, -radii.max(), 0]))
        self._add(mesh, at, rotation(0, draws.uniform(0, math.tau), 0))

    def cloth(self, at: Point, size: float, axes: np.ndarray) -> None:
        """A crumpled sheet that hangs, or lies once `axes` have turned it."""
        steps = np.linspace(-0.5, 0.5, 56)
        knots = self._numbers.normal(size=self._numbers.integers(3, 16, 2).tolist())
        folds = cv2.resize(knots, (len(steps),) * 2, interpolation=cv2.INTER_CUBIC)
        folds = np.abs(folds) * self.draws.uniform(0.01, 0.06)
        points = np.stack([*np.meshgrid(steps, steps), -folds], -1) * size
        self._add(surface(points).made_of(self.material(0.4)), at, axes)

    def foliage(self, at: Point, radius: float, leaf: float) -> None:
        """Clumps of leaves on branches that spread from `at`."""
        normal, draws = self._numbers.normal, self.draws
        clumps = normal(at, radius * 0.45, (draws.randint(3, 10), 3)) - (0, radius * 0.6, 0)
        count = min(round(draws.uniform(0.5, 4) * (radius / leaf) ** 2 / len(clumps)) + 3, 400)
        bark, green = self.material(), np.multiply((0.7, 1, 0.4), draws.uniform(0.15, 0.6))
        for clump in clumps:
            self.rod(at, clump, radius * draws.uniform(0.006, 0.03), bark)
            corners = normal(normal(clump, radius * 0.2, (count, 1, 3)), leaf / 2, (count, 3, 3))
            colour = tuple(green * normal(1, 0.12, 3))
            self.meshes.append(loose_triangles(corners).made_of(Material(colour)))

    def clutter(self, at: Point, reach: Point, count: int, glass: float) -> None:
        """Small things on a level surface, within `reach` (x, z) of `at`."""
        draws = self.draws
        for _ in range(count):
            place = at + np.array([reach[0], 0, reach[1]]) * self._numbers.uniform(-1, 1, 3)
            turn, kind = draws.uniform(0, math.tau), draws.random()
            if draws.random() < glass:
                self.vessel(place, draws.uniform(0.08, 0.3), GLASS)
            elif kind < 0.12:
                self.vessel(place, draws.uniform(0.08, 0.3), self.material(0.5, (0.1, 0.4)))
            elif kind < 0.3:
                size = 0.02 * 16 ** self._numbers.random(3)
                self.box(place, size, self.material(0.2, (0.1, 0.4)), turn)
            else:
                largest = draws.choice([0.6, 0.6, 2.5])
                piece = self.pick(lambda piece: piece.size.max() < largest)  # noqa: B023
                self.piece(piece, place, turn, draws.uniform(0.15, 0.5) / piece.size.max())

    def _add(self, mesh: Mesh, at: Point, axes: np.ndarray) -> None:
        self.meshes.append(mesh.moved(axes, np.asarray(at)))
