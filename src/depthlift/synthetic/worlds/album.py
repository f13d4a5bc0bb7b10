"""Numbered worlds, each rendered from a few cameras when first asked for, and then kept on disk."""

from functools import cached_property
from pathlib import Path

import numpy as np

from depthlift.io.atomic import atomic_write
from depthlift.synthetic.worlds.catalogue import Catalogue
from depthlift.synthetic.worlds.world import Rendering, World

VIEWS = 3


class Album:
    """Albums with different names share no world."""

    def __init__(self, furniture: Path, cache: Path, name: str, side: int) -> None:
        self._furniture, self._name, self._side = furniture, name, side
        self.folder = cache / f"{name}-{side}"

    def view(self, world: int, view: int) -> Rendering:
        path = self.folder / f"{world}.npy"
        if not path.exists():
            self._render(world, path)
        return Rendering(*np.load(path, mmap_mode="r")[view])

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self._furniture)

    def _render(self, number: int, path: Path) -> None:
        world = World(self._catalogue, (self._name, number))
        views = [world.render(world.camera(), self._side) for _ in range(VIEWS)]
        fields = [
            (name, np.asarray(value).dtype, np.shape(value))
            for name, value in views[0]._asdict().items()
        ]
        with atomic_write(path) as partial, partial.open("wb") as file:
            np.save(file, np.array([tuple(view) for view in views], fields))
