"""Three kinds of place: a room, a table top and a street."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from depthlift.synthetic.furniture import MATERIALS, WALL, furnish
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.solids import SceneCamera, looking_at, rotation
from depthlift.synthetic.worlds.catalogue import Catalogue, Piece
from depthlift.synthetic.worlds.meshes import Mesh, solid_mesh
from depthlift.synthetic.worlds.props import GLASS, Props

OUTDOORS = ("Exterior", "Vehicles")


class Place(NamedTuple):
    """`camera` draws a new viewpoint at each call. `reach` is how far, in metres, things shade
    each other from the ambient light."""

    meshes: list[Mesh]
    camera: Callable[[], SceneCamera]
    lamp: np.ndarray
    reach: float


def draw_place(catalogue: Catalogue, rng: Randomness) -> Place:
    (build,) = rng.host.choices([_room, _table_top, _street], [6, 2, 2.5])
    return build(Props(catalogue, rng))


def _room(props: Props) -> Place:
    draws, uniform = props.draws, props.draws.uniform
    materials = [props.material(0.6 if index == WALL else 0.3) for index in range(MATERIALS)]
    solids = furnish(draws)
    side, back = solids[1].centre[0] - 1, solids[2].centre[2] - 1
    kept = solids[: draws.choice([8, 8, 40, len(solids)])]
    props.meshes += [solid_mesh(solid, materials[solid.material]) for solid in kept]
    for _ in range(draws.randint(7, 16)):
        piece = props.pick(_is_furniture)
        at = np.array([uniform(-2.6, side - 0.3), 0, uniform(-1, back - 0.3)])
        turn = draws.choice([0, 0, math.pi / 2, uniform(0, math.tau)])
        if draws.random() < 0.35:
            at[2], turn = back - piece.size[2] / 2, 0
        props.piece(piece, at, turn)
        if piece.size[1] < 1.2:
            props.clutter(at - (0, piece.size[1], 0), piece.size[::2] / 3, draws.randint(0, 3), 0.1)
    for _ in range(draws.randint(1, 5)):
        piece = props.pick(lambda piece: piece.size[2] < 0.45 and piece.size.max() > 0.4)
        props.piece(piece, (uniform(-3, side), -uniform(0, 1.6), back - piece.size[2] / 2), 0)
    for _ in range(draws.choice([0, 2, 5, 25])):
        start = np.array([uniform(-2, side), -uniform(0, 2), uniform(-0.8, back)])
        along = np.eye(3)[draws.randrange(3)] + np.array([draws.gauss(0, 0.2), 0, 0])
        radius = 0.002 * 30 ** draws.random()
        props.rod(start - along * uniform(0, 2), start + along, radius, props.material(0.8))
    for _ in range(draws.choice([0, 1, 2])):
        at = np.array([uniform(-2, side), -uniform(0.3, 1), uniform(-0.5, back)])
        props.foliage(at, uniform(0.25, 0.6), uniform(0.03, 0.12))
    for _ in range(draws.choice([0, 1, 2])):
        at = np.array([uniform(-2, side), -uniform(0.3, 1.3), uniform(back / 2, back)])
        props.cloth(at, uniform(0.8, 2.6), rotation(draws.choice([0, -uniform(0, 1.4)]), 0, 0))
    props.clutter((0, 0, 0), (2, 1), draws.randint(0, 8), 0.05)

    def camera() -> SceneCamera:
        target = np.array([draws.gauss(-0.4, 0.7), -uniform(0.3, 1.3), uniform(0, back)])
        angle, distance = uniform(-0.5, 1.1), uniform(2, 4.2)
        place = -np.array([math.sin(angle), 0, math.cos(angle)]) * distance
        return looking_at(target, place - (0, uniform(0.6, 2), 0), 0.9 * 3 ** draws.random())

    return Place(
        props.meshes, camera, np.array([uniform(-4, 0), -uniform(2, 4), uniform(-4, 0)]), 1
    )


def _is_furniture(piece: Piece) -> bool:
    return piece.category not in (*OUTDOORS, "Doors and windows") and 0.5 < piece.size.max() < 2.6


def _table_top(props: Props) -> Place:
    draws, uniform = props.draws, props.draws.uniform
    back = uniform(0.4, 0.9)
    props.box((0, 0.04, 0), (uniform(1.4, 3), 0.04, 2 * back), props.material())
    props.box((0, 0.85, 0), (30, 0.1, 30), props.material())
    props.box(
        (0, 1, back + draws.choice([0.05, uniform(0.1, 1.5)])), (30, 9, 0.1), props.material(0.6)
    )
    if draws.random() < 0.3:
        props.cloth((0, 0.02, 0), uniform(0.5, 1.2), rotation(-math.pi / 2, 0, 0))
    props.clutter((0, 0, 0), (0.7, 0.8 * back), draws.randint(8, 24), draws.choice([0, 0.3, 0.7]))

    def camera() -> SceneCamera:
        target = np.array([draws.gauss(0, 0.2), -uniform(0, 0.15), draws.gauss(0, 0.15)])
        place = np.array([draws.gauss(0, 0.5), -uniform(0.15, 0.9), -uniform(0.8, 1.4)])
        return looking_at(target, place, uniform(1.1, 2.6))

    lamp = np.array([draws.gauss(0, 1.5), -uniform(1, 2.5), -uniform(0, 2)])
    return Place(props.meshes, camera, lamp, 0.3)


def _street(props: Props) -> Place:
    draws, uniform = props.draws, props.draws.uniform
    half_width = uniform(4, 12)

    def roadside(near: float = 3) -> np.ndarray:
        return np.array([draws.choice([-1, 1]) * uniform(near, half_width + 2), 0, uniform(0, 40)])

    props.box((0, 1, 0), (400, 1, 400), props.material(0.1, (1, 6)))
    props.box((0, 0, 0), (half_width, 0.01, 200), props.material(0.3, (1, 6)))
    for _ in range(draws.randint(3, 14)):
        size = uniform(5, 14), uniform(3, 14), uniform(5, 20)
        x = draws.choice([-1, 1]) * (half_width + size[0] / 2 + uniform(0, 5))
        props.box((x, 0, uniform(0, 70)), size, props.material(0.2, (1.5, 8)), draws.gauss(0, 0.1))
    props.box((0, 0, uniform(60, 100)), (90, uniform(3, 20), 1), props.material(0.1, (4, 20)))
    for category, most in (("Vehicles", 14), ("Exterior", 14), ("Characters", 6)):
        for _ in range(draws.randint(2, most)):
            piece = props.pick(lambda p: p.category == category and p.size.max() < 9)  # noqa: B023
            props.piece(piece, roadside(1.5), draws.choice([0, math.pi, uniform(0, math.tau)]))
    for _ in range(draws.randint(4, 30)):
        foot, height, radius = roadside(), draws.choice([0, uniform(1.5, 5)]), uniform(0.8, 2.6)
        top = foot - (draws.gauss(0, 0.2), height + 0.1, 0)
        props.rod(foot, top, uniform(0.06, 0.3), props.material(0.1))
        props.foliage(top, radius, uniform(0.1, 0.3))
    for _ in range(draws.randint(3, 14)):
        foot, height = roadside(1.5), uniform(1, 7)
        props.rod(foot, foot - (0, height, 0), uniform(0.015, 0.1), props.material(0.9))
        sign = draws.choice([props.material(), props.material(), GLASS])
        props.box(foot - (0, 0.8 * height, 0), (uniform(0.05, 1), uniform(0.2, 0.8), 0.03), sign)
    for _ in range(draws.randint(0, 4)):
        step = np.eye(3)[draws.choice([0, 2])] * uniform(0.12, 0.8)
        props.railing(roadside(), step, uniform(0.8, 2), uniform(0.01, 0.04))

    def camera() -> SceneCamera:
        place = np.array([uniform(-1.2, 1.2), -uniform(1.2, 2), uniform(-6, 14)])
        ahead = np.array([draws.gauss(0, 0.5), draws.gauss(0.08, 0.07), 1])
        return looking_at(place + ahead, place, uniform(1.1, 2.3))

    sun = np.array([draws.gauss(0, 500), -uniform(300, 900), draws.gauss(-200, 500)])
    return Place(props.meshes, camera, sun, 2.5)
