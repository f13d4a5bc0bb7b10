"""Triangle meshes with their materials, and the simple shapes that need no file."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import trimesh

from depthlift.synthetic.solids import BALL, BOX, CYLINDER, Solid

TEXTURE_SIDE = 256


@dataclass(frozen=True, eq=False)
class Material:
    """`texture` is uint8 (TEXTURE_SIDE, TEXTURE_SIDE, 3), and multiplies `colour`."""

    colour: tuple[float, ...] = (1, 1, 1)
    texture: np.ndarray | None = None
    repeats_per_metre: float = 1.0
    gloss: float = 0.0
    glass: bool = False


@dataclass(frozen=True, eq=False)
class Mesh:
    """Vertices and normals (V, 3), faces (F, 3). Without `uv` (V, 2), the texture is projected."""

    vertices: np.ndarray
    normals: np.ndarray
    faces: np.ndarray
    material: Material = Material()
    uv: np.ndarray | None = None

    def moved(self, axes: np.ndarray, offset: np.ndarray) -> Mesh:
        vertices, normals = self.vertices @ axes.T + offset, self.normals @ np.linalg.inv(axes)
        return replace(self, vertices=vertices, normals=normals)

    def made_of(self, material: Material) -> Mesh:
        return replace(self, material=material, uv=None)


def solid_mesh(solid: Solid, material: Material) -> Mesh:
    return _unit_solid(solid.rounded).moved(solid.axes, solid.centre).made_of(material)


def surface(points: np.ndarray) -> Mesh:
    """The smooth sheet through a grid of points (rows, columns, 3)."""
    index = np.arange(points[..., 0].size).reshape(points.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    normals = np.cross(*np.gradient(points, axis=(0, 1)))
    faces = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    return Mesh(points.reshape(-1, 3), normals.reshape(-1, 3), faces)


def turned(radii: np.ndarray, heights: np.ndarray) -> Mesh:
    """A profile spun about the vertical, as on a lathe."""
    ring = np.exp(2j * np.pi * np.linspace(0, 1, 25)) * radii[:, None]
    return surface(np.stack(np.broadcast_arrays(ring.real, -heights[:, None], ring.imag), -1))


def loose_triangles(corners: np.ndarray) -> Mesh:
    """From (F, 3, 3)."""
    first, second, third = corners.swapaxes(0, 1)
    normals = np.cross(second - first, third - first)
    faces = np.arange(3 * len(corners)).reshape(-1, 3)
    return Mesh(corners.reshape(-1, 3), normals.repeat(3, 0), faces)


@cache
def _unit_solid(rounded: tuple[int, int, int]) -> Mesh:
    angles = np.linspace(0.01, np.pi - 0.01, 13)
    rim = np.array([0.001, 0.98, 0.99, 1, 1, 1, 1, 0.99, 0.98, 0.001])
    return {
        BOX: loose_triangles(trimesh.creation.box((2, 2, 2)).triangles),
        CYLINDER: turned(rim, np.array([-1, -1, -1, -0.99, -0.9, 0.9, 0.99, 1, 1, 1])),
        BALL: turned(np.sin(angles), np.cos(angles)),
    }[rounded]
