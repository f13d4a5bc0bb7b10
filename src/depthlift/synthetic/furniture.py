"""A furnished corner of a room, as solids. The floor lies at y = 0, and up is -y."""

import math
from collections.abc import Iterator
from itertools import product
from random import Random

import numpy as np

from depthlift.synthetic.solids import BALL, BOX, CYLINDER, Solid, rotation

MATERIALS = 16
FLOOR, WALL = 0, 1

Parts = Iterator[Solid]
Triple = tuple[float, float, float]


def furnish(draws: Random) -> list[Solid]:
    """Furniture around the origin, before two walls at positive x and z."""
    side, back = draws.uniform(0.8, 3), draws.uniform(0.8, 3)
    room = [
        _part((0, -1, 0), (20, 1, 20), FLOOR),
        _part((side + 1, 0, 0), (1, 20, 20), WALL),
        _part((0, 0, back + 1), (20, 20, 1), WALL),
    ]
    for _ in range(draws.randint(1, 5)):
        # Pictures, doors and switches: colour edges with next to no step.
        size = draws.uniform(0.05, 0.6), draws.uniform(0.05, 0.6), draws.uniform(0.001, 0.03)
        at = draws.uniform(-2, side), draws.uniform(0.3, 1.8), back
        room.append(_part(at, size, _material(draws)))
    for _ in range(draws.randint(4, 8)):
        piece = draws.choice([_table, _table, _chair, _shelves, _cabinet, _sofa, _plant, _figure])
        at = draws.uniform(-1.6, min(side, 1.8)), 0, draws.uniform(-0.9, back - 0.2)
        turn = draws.choice([0, 0, math.pi / 2, draws.uniform(0, math.tau)])
        room += _moved(piece(draws), at, turn)
    return [*room, *_clutter(draws, 0, 1.3, 1.3)]


def _table(draws: Random) -> Parts:
    width, height, depth = draws.uniform(0.3, 0.9), draws.uniform(0.4, 1), draws.uniform(0.25, 0.5)
    yield from _on_legs(draws, width, height, depth, _material(draws))
    yield from _clutter(draws, height, width, depth)


def _chair(draws: Random) -> Parts:
    material, slats, back = _material(draws), draws.randint(2, 6), draws.uniform(0.15, 0.3)
    yield from _on_legs(draws, 0.22, 0.45, 0.22, material)
    for x in np.linspace(-0.2, 0.2, slats):
        yield _part((x, 0.45 + back, 0.2), (0.012, back, 0.012), material)
    yield _part((0, 0.45 + 2 * back, 0.2), (0.22, draws.uniform(0.02, 0.18), 0.02), material)


def _shelves(draws: Random) -> Parts:
    material, width, count = _material(draws), draws.uniform(0.25, 0.6), draws.randint(2, 5)
    for x in (-width, width):
        yield _part((x, 0.2 * count, 0), (0.012, 0.2 * count, 0.16), material)
    for level in range(1, count + 1):
        yield _part((0, 0.4 * level, 0), (width, 0.012, 0.16), material)
        yield from _clutter(draws, 0.4 * level, width, 0.1, most=4)


def _cabinet(draws: Random) -> Parts:
    width, height = draws.uniform(0.2, 0.7), draws.uniform(0.2, 0.8)
    yield _part((0, height, 0), (width, height, 0.25), _material(draws))
    yield from _clutter(draws, 2 * height, width, 0.25)


def _sofa(draws: Random) -> Parts:
    material, width = _material(draws), draws.uniform(0.35, 1)
    yield _part((0, 0.22, 0), (width, 0.2, 0.4), material)
    yield _part((0, 0.5, 0.4), (width, 0.4, 0.1), material, tilt=(-0.2, 0, 0))
    for _ in range(draws.randint(2, 7)):
        at = draws.uniform(-width, width), draws.uniform(0.4, 0.65), draws.uniform(-0.3, 0.3)
        size = draws.uniform(0.15, 0.4), draws.uniform(0.06, 0.2), draws.uniform(0.15, 0.3)
        yield _part(at, size, draws.choice([material, _material(draws)]), BALL, _tilt(draws, 0.6))


def _plant(draws: Random) -> Parts:
    material, height, leaf = _material(draws), draws.uniform(0.5, 1.3), draws.uniform(0.06, 0.18)
    yield _part((0, 0.14, 0), (0.13, 0.14, 0.13), _material(draws), CYLINDER)
    for _ in range(3):
        yield _part((0, height / 2, 0), (0.008, height / 2, 0.008), material, BOX, _tilt(draws))
    for _ in range(draws.randint(8, 24)):
        at = draws.gauss(0, 0.15), draws.gauss(height, 0.18), draws.gauss(0, 0.15)
        yield _part(at, (leaf, 0.004, 0.4 * leaf), material, BALL, _tilt(draws, 2))


def _figure(draws: Random) -> Parts:
    """A person or a toy."""
    unit = draws.uniform(0.1, 0.22)
    skin, shirt, legs = (_material(draws) for _ in range(3))
    yield _part((0, 7.2 * unit, 0), (0.45 * unit, 0.6 * unit, 0.5 * unit), skin, BALL)
    yield _part((0, 5 * unit, 0), (1.05 * unit, 1.8 * unit, 0.65 * unit), shirt, BALL)
    for side in (-unit, unit):
        for x, y, girth, cloth in ((0.45, 2, 0.42, legs), (1.25, 5, 0.28, shirt)):
            size = girth * unit, 5.5 * girth * unit, girth * unit
            yield _part((x * side, y * unit, 0), size, cloth, BALL, _tilt(draws))


def _on_legs(draws: Random, width: float, height: float, depth: float, material: int) -> Parts:
    top, leg = draws.uniform(0.008, 0.04), draws.uniform(0.008, 0.035)
    yield _part((0, height - top, 0), (width, top, depth), material, draws.choice([BOX, CYLINDER]))
    shape = draws.choice([BOX, CYLINDER])
    for x, z in product((-0.8, 0.8), repeat=2):
        yield _part(
            (x * width, height / 2 - top, z * depth), (leg, height / 2, leg), material, shape
        )


def _clutter(draws: Random, level: float, width: float, depth: float, most: int = 8) -> Parts:
    """Books, bottles, screens and bags, standing on a surface."""
    for _ in range(draws.randint(0, most)):
        x, y, z = (0.015 * 13 ** draws.random() for _ in range(3))
        at = draws.uniform(-width, width), level + y, draws.uniform(-depth, depth)
        shape, tilt = draws.choice([BOX, BOX, CYLINDER, BALL]), (0, draws.uniform(0, 3), 0)
        yield _part(at, (x, y, z), _material(draws), shape, draws.choice([tilt, _tilt(draws)]))


def _part(
    at: Triple,
    half_size: Triple,
    material: int,
    shape: tuple[int, int, int] = BOX,
    tilt: Triple = (0, 0, 0),
) -> Solid:
    """`at` is (x, height, z); `tilt` is a rotation vector."""
    return Solid(np.multiply(at, (1, -1, 1)), rotation(*tilt) * half_size, shape, material)


def _moved(parts: Parts, by: Triple, turn: float) -> list[Solid]:
    spin = rotation(0, turn, 0)
    return [part._replace(centre=spin @ part.centre + by, axes=spin @ part.axes) for part in parts]


def _tilt(draws: Random, spread: float = 0.25) -> Triple:
    return draws.gauss(0, spread), draws.gauss(0, spread), draws.gauss(0, spread)


def _material(draws: Random) -> int:
    return draws.randrange(MATERIALS)
