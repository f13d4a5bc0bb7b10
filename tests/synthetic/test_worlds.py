import zipfile

import numpy as np
import pytest
import trimesh
from PIL import Image

from depthlift.core.camera import Camera
from depthlift.core.errors import RecipeError
from depthlift.core.geometry import warp
from depthlift.core.resample import sample
from depthlift.synthetic.worlds.album import Album
from depthlift.synthetic.worlds.catalogue import Catalogue
from depthlift.synthetic.worlds.world import World


@pytest.fixture
def furniture(tmp_path):
    """A library of boxes, one of each kind that a place asks for."""
    kinds = ("Living room", "Kitchen", "Miscellaneous", "Characters", "Exterior", "Vehicles")
    entries = [
        (kind, size) for kind in kinds for size in ((20, 20, 20), (90, 80, 40), (180, 150, 400))
    ]
    lines = [
        f"{key}#{number}={value}"
        for number, (kind, size) in enumerate(entries)
        for key, value in zip(
            ("model", "category", "width", "height", "depth"),
            ("/box/box.obj", kind, *size),
            strict=True,
        )
    ]
    with zipfile.ZipFile(tmp_path / "boxes.sh3f", "w") as library:
        library.writestr("PluginFurnitureCatalog.properties", "\n".join(lines))
        library.writestr("box/box.obj", trimesh.creation.box().export(file_type="obj"))
        with library.open("wood.jpg", "w") as file:
            Image.effect_noise((32, 32), 40).save(file, "JPEG")
    return tmp_path


@pytest.mark.parametrize("seed", range(4))
def test_a_worlds_views_agree_by_their_poses(furniture, seed):
    world = World(Catalogue(furniture), seed)
    camera = world.camera()
    aside = camera._replace(place=camera.place + np.array([0.05, -0.02, 0]))
    first, second = world.render(camera, 64), world.render(aside, 64)
    cameras = (Camera(64, 64, view.focal, view.focal, 31.5, 31.5) for view in (first, second))
    pixels, depth = warp(*cameras, np.linalg.inv(second.pose) @ first.pose, np.array(first.depth))
    ratios = sample(np.array(second.depth), pixels) / depth
    seen = (ratios > 0.97) & (first.depth < 100)
    assert seen.sum() > 500 and np.median(np.abs(ratios[seen] - 1)) < 0.01
    assert first.photo.std() > 5 and (first.beyond >= first.depth).all()


def test_an_album_renders_a_world_once(furniture):
    first = Album(furniture, furniture / "cache", "test", 64).view(0, 1)
    (furniture / "boxes.sh3f").unlink()
    again = Album(furniture, furniture / "cache", "test", 64).view(0, 1)
    assert np.array_equal(first.photo, again.photo)


def test_missing_furniture_is_named(tmp_path):
    with pytest.raises(RecipeError, match=r"no \.sh3f furniture"):
        Album(tmp_path, tmp_path, "test", 64).view(0, 0)
