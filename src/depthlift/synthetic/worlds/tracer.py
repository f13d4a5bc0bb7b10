"""Finding what rays meet among a place's meshes, with Embree."""

from typing import NamedTuple

import cv2
import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from depthlift.synthetic.worlds.meshes import TEXTURE_SIDE, Mesh

# The distance of whatever a ray meets when it meets nothing, in metres.
SKY = 1000.0
ATLAS_COLUMNS = 16


class Surfaces(NamedTuple):
    """One row per ray. `distance` is in ray lengths; unit normals face the ray."""

    distance: np.ndarray
    normal: np.ndarray
    colour: np.ndarray
    gloss: np.ndarray
    glass: np.ndarray


class Tracer:
    def __init__(self, meshes: list[Mesh]) -> None:
        starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
        vertices = np.concatenate([mesh.vertices for mesh in meshes], dtype=np.float32)
        faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]
        self._faces = np.concatenate(faces, dtype=np.int32)
        self._scene = EmbreeScene()
        TriangleMesh(self._scene, vertices, self._faces)
        self._normals_and_uv = np.concatenate(list(map(_normals_and_uv, meshes)), dtype=np.float32)
        self._mesh_of_face = np.repeat(np.arange(len(meshes)), [len(f) for f in faces])

        blank = np.full((TEXTURE_SIDE, TEXTURE_SIDE, 3), 255, np.uint8)
        sheets = [blank if (t := mesh.material.texture) is None else t for mesh in meshes]
        distinct = {id(sheet): sheet for sheet in sheets}
        slots = {key: slot for slot, key in enumerate(distinct)}
        self._atlas = _atlas(list(distinct.values()))
        self._blurred_atlas = cv2.blur(self._atlas, (7, 7))
        looks = [_look(mesh, slots[id(sheet)]) for mesh, sheet in zip(meshes, sheets, strict=True)]
        self._looks = np.array(looks, np.float32)

    def distances(self, origins: np.ndarray, rays: np.ndarray) -> np.ndarray:
        """Origins and rays are (N, 3)."""
        return np.minimum(self._scene.run(*_packed(origins, rays), query="DISTANCE"), SKY)

    def surfaces(self, origins: np.ndarray, rays: np.ndarray, spread: float) -> Surfaces:
        """`spread` is the angle between neighbouring rays, which blurs far textures."""
        hits = self._scene.run(*_packed(origins, rays), output=True)
        met = hits["primID"] >= 0
        face, distance = hits["primID"] * met, np.where(met, hits["tfar"], np.float32(SKY))
        u, v = np.where(met, (hits["u"], hits["v"]), 0)
        corners = self._normals_and_uv.take(self._faces.take(face, 0), 0)
        blended = np.einsum("cn,nck->nk", np.stack([1 - u - v, u, v]), corners)
        normal = unit_vectors(blended[:, :3])
        facing = dot(normal, rays)
        normal *= -np.sign(facing)

        looks = self._looks.take(self._mesh_of_face.take(face), 0)
        gloss, glass, repeats, projected, slot = looks[:, 3:].T
        x, y, z = (origins + rays * distance[:, None]).T
        across, level, ahead = np.abs(hits["Ng"]).T
        lies = level > np.maximum(across, ahead)
        flat = np.where(~lies & (across > ahead), z, x), np.where(lies, z, y)
        uv = np.where(projected > 0, np.stack(flat) * repeats, blended[:, 3:].T)
        texels = distance * spread * repeats * TEXTURE_SIDE / np.sqrt(np.abs(facing[:, 0]) + 0.01)
        colour = looks[:, :3] * self._texture(uv, slot, (texels / 4 - 0.3).clip(0, 1))
        return Surfaces(distance, normal, colour, gloss * met, met & (glass > 0))

    def _texture(self, uv: np.ndarray, slot: np.ndarray, blur: np.ndarray) -> np.ndarray:
        row = np.floor(slot / ATLAS_COLUMNS)
        corner = np.stack([slot - row * ATLAS_COLUMNS, row]) * TEXTURE_SIDE
        pixels = corner + (uv - np.floor(uv)) * (TEXTURE_SIDE - 1)
        # OpenCV takes maps of under 32,768 columns.
        x, y = np.pad(pixels, ((0, 0), (0, -len(slot) % 1024))).reshape(2, -1, 1024)
        sharp, blurred = (
            cv2.remap(atlas, x, y, cv2.INTER_LINEAR).reshape(-1, 3)[: len(slot)] / np.float32(255)
            for atlas in (self._atlas, self._blurred_atlas)
        )
        return sharp + (blurred - sharp) * blur[:, None]


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(..., 3) and (..., 3) to (..., 1)."""
    return np.einsum("...k,...k->...", a, b)[..., None]


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(dot(vectors, vectors) + 1e-20)


def _look(mesh: Mesh, slot: int) -> tuple[float, ...]:
    material, projected = mesh.material, mesh.uv is None
    finish = material.gloss, material.glass
    return *material.colour, *finish, material.repeats_per_metre, projected, slot


def _normals_and_uv(mesh: Mesh) -> np.ndarray:
    uv = np.zeros((len(mesh.vertices), 2)) if mesh.uv is None else mesh.uv
    return np.hstack([unit_vectors(mesh.normals), uv])


def _atlas(sheets: list[np.ndarray]) -> np.ndarray:
    sheets = sheets + sheets[:1] * (-len(sheets) % ATLAS_COLUMNS)
    starts = range(0, len(sheets), ATLAS_COLUMNS)
    return np.vstack([np.hstack(sheets[start : start + ATLAS_COLUMNS]) for start in starts])


def _packed(*vectors: np.ndarray) -> list[np.ndarray]:
    return [np.ascontiguousarray(v, np.float32) for v in np.broadcast_arrays(*vectors)]
