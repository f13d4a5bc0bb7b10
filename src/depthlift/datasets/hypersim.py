"""Hypersim (Roberts et al., 2021), whose scenes each have a camera of their own."""

import csv
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from depthlift.core.errors import InputError, reading
from depthlift.datasets.dataset import Dataset, Files, Pair, readers

CAMERAS = "metadata_camera_parameters.csv"
TEST_EVERY = 10


def open_hypersim(root: Path, training: bool, gap: int) -> Dataset | None:
    """SCENE/images/CAMERA_{final_preview/FRAME.tonemap.jpg, geometry_hdf5/FRAME.depth_meters.hdf5}.

    One scene in ten, chosen by its name, is kept for testing.
    """
    truths = sorted(root.glob("*/images/*_geometry_hdf5/*.depth_meters.hdf5"))
    if not truths:
        return None
    files, scenes = {}, {}
    for truth in truths:
        scene, camera = truth.parents[2].name, truth.parent.name.removesuffix("_geometry_hdf5")
        frame = truth.name.removesuffix(".depth_meters.hdf5")
        if training == bool(zlib.crc32(scene.encode()) % TEST_EVERY):
            photo = truth.parents[1] / f"{camera}_final_preview" / f"{frame}.tonemap.jpg"
            name = f"{scene}-{camera}-{frame}"
            files[name], scenes[name] = Files(photo, truth), scene
    cameras = _cameras(root, set(scenes.values()))
    pairs = readers(files, gap).items()
    in_depth = {name: partial(_as_depth, read, cameras[scenes[name]]) for name, read in pairs}
    return Dataset("hypersim", in_depth, "cm", 100)


def _cameras(root: Path, scenes: set[str]) -> dict[str, np.ndarray]:
    """For each scene, the matrix from (u, v, 1) to a ray. Both run from -1 to 1, and v is up."""
    path = root / CAMERAS
    if not path.is_file():
        raise InputError(
            f"Hypersim's ranges need each scene's camera: copy {CAMERAS} from its repository's "
            f"contrib/mikeroberts3000 into {root}"
        )
    with reading(path, "Hypersim's cameras"), path.open(encoding="utf-8-sig") as file:
        rows = {row["scene_name"]: row for row in csv.DictReader(file)}
        keys = [[f"M_cam_from_uv_{row}{column}" for column in range(3)] for row in range(3)]
        return {s: np.array([[float(rows[s][k]) for k in line] for line in keys]) for s in scenes}


def _as_depth(read: Callable[[], Pair], to_ray: np.ndarray) -> Pair:
    pair = read()
    down, u = ((2 * np.arange(side) + 1) / side - 1 for side in pair.truth.shape)
    rays = np.stack(np.broadcast_arrays(u, -down[:, None], 1), -1) @ to_ray.T
    depth = pair.truth * np.abs(rays[..., 2]) / np.linalg.norm(rays, axis=2)
    return replace(pair, truth=depth.astype(np.float32))
