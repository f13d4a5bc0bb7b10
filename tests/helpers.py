from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
import OpenEXR
from PIL import Image

from depthlift.core.resample import resize_smoothly, scaled, size_of

ROOT = Path(__file__).parents[1]
LOOPBACK = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
QUICK = "--model", "bicubic"


class Scene(NamedTuple):
    photo: np.ndarray
    truth: np.ndarray

    def coarse(self, ratio=8):
        return resize_smoothly(self.truth, scaled(size_of(self.truth), 1 / ratio)).copy()


def save(path, array, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    match path.suffix:
        case ".npy":
            np.save(path, array)
        case ".npz":
            np.savez_compressed(path, depth=array, other=array * 0)
        case ".exr":
            OpenEXR.File({"type": OpenEXR.scanlineimage}, dict.fromkeys("RGB", array)).write(
                str(path)
            )
        case ".hdf5":
            with h5py.File(path, "w") as file:
                file["dataset"] = array
        case ".dpt":
            path.write_bytes(b"PIEH" + np.int32(array.shape[::-1]).tobytes() + array.tobytes())
        case ".bin":
            array.tofile(path)
        case _:
            Image.fromarray(array).save(path, **options)
    return path


def millimetres(depth):
    return np.rint(depth * 1000).astype(np.uint16)


def rmse(depth, truth):
    return float(np.sqrt(np.mean((depth - truth) ** 2)))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
