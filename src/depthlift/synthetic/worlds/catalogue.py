"""Sweet Home 3D's furniture libraries (.sh3f): ZIP files of OBJ models with a catalogue."""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path, PurePosixPath

import numpy as np
import trimesh
from PIL import Image

from depthlift.core.errors import RecipeError, reading
from depthlift.synthetic.worlds.meshes import TEXTURE_SIDE, Material, Mesh

# Larger models cost more time than their detail is worth at our image sizes.
MAX_MODEL_BYTES = 1_500_000
# The libraries have y up and their fronts toward +z.
TO_OUR_AXES = np.diag([1.0, -1.0, -1.0])


@dataclass(frozen=True, eq=False)
class Piece:
    """One model. `size` is its width, height and depth in metres."""

    library: zipfile.ZipFile
    path: PurePosixPath
    category: str
    size: np.ndarray
    upright: np.ndarray

    @cached_property
    def meshes(self) -> list[Mesh]:
        """Standing on the origin."""
        beside = {
            str(name.relative_to(self.path.parent)): BytesIO(self.library.read(str(name)))
            for name in map(PurePosixPath, self.library.namelist())
            if name.is_relative_to(self.path.parent) and name.suffix
        }
        scene = trimesh.load_scene(
            beside[self.path.name], "obj", trimesh.resolvers.ZipResolver(beside), process=False
        )
        parts = [_mesh(part).moved(self.upright, np.zeros(3)) for part in scene.geometry.values()]
        corners = np.concatenate([part.vertices for part in parts])
        scale = self.size / np.ptp(corners, axis=0).clip(1e-6)
        foot = (corners.min(0) + corners.max(0)) / 2
        foot[1] = corners[:, 1].max()
        return [part.moved(np.diag(scale), -foot * scale) for part in parts]


class Catalogue:
    """Every model of the libraries in `folder`, and their textures as uint8 (side, side, 3)."""

    def __init__(self, folder: Path) -> None:
        with reading(folder, "the furniture", RecipeError):
            self._libraries = [zipfile.ZipFile(path) for path in sorted(folder.glob("*.sh3f"))]
            self.pieces = [piece for library in self._libraries for piece in _pieces(library)]
        if not self.pieces:
            raise RecipeError(f"{folder} holds no .sh3f furniture: see docs/training.md")

    @cached_property
    def textures(self) -> list[np.ndarray]:
        return [
            _texture(Image.open(library.open(name)))
            for library in self._libraries
            for name in library.namelist()
            if name.endswith(".jpg")
        ]


def _pieces(library: zipfile.ZipFile) -> list[Piece]:
    entries: dict[str, dict[str, str]] = defaultdict(dict)
    text = library.read("PluginFurnitureCatalog.properties").decode("latin-1")
    for key, number, value in re.findall(r"^(\w+)#(\d+)=(.*?)\s*$", text, re.MULTILINE):
        entries[number][key] = value
    pieces = []
    for entry in entries.values():
        path = entry["model"].lstrip("/")
        size = np.array([entry["width"], entry["height"], entry["depth"]], float) / 100
        turn = np.array(entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split(), float)
        if library.getinfo(path).file_size <= MAX_MODEL_BYTES:
            upright = TO_OUR_AXES @ turn.reshape(3, 3)
            pieces.append(Piece(library, PurePosixPath(path), entry["category"], size, upright))
    return pieces


def _mesh(part: trimesh.Trimesh) -> Mesh:
    source, uv = getattr(part.visual, "material", None), getattr(part.visual, "uv", None)
    if source is None:
        material = Material()
    elif source.image is not None and uv is not None:
        material = Material(texture=_texture(source.image))
    else:
        opacity = float(np.ravel(source.kwargs.get("d", 1))[0])
        material = Material(tuple(source.diffuse[:3] / 255), glass=opacity < 0.7)
    uv = None if uv is None or material.texture is None else np.multiply(uv, (1, -1))
    return Mesh(np.array(part.vertices), np.array(part.vertex_normals), part.faces, material, uv)


def _texture(image: Image.Image) -> np.ndarray:
    return np.asarray(image.convert("RGB").resize((TEXTURE_SIDE, TEXTURE_SIDE)))
