"""Scans with exact truth, written as 3d Scanner App does: a phone's LiDAR and drifting poses."""

import json
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch

from depthlift.core.camera import Camera
from depthlift.io.poses import FLIP_AXES
from depthlift.io.writers import write_photo
from depthlift.scan.twists import as_motion
from depthlift.synthetic.arrays import photo_array
from depthlift.synthetic.camera import photograph
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.sensors import phone_lidar
from depthlift.synthetic.solids import SceneCamera
from depthlift.synthetic.worlds.catalogue import Catalogue
from depthlift.synthetic.worlds.world import World

# Of each step's error, in radians and metres.
DRIFT = np.repeat([0.002, 0.003], 3)
FARTHEST_INDOORS = 15


class Phone(NamedTuple):
    """It circles by `step` radians a frame. Unless it is `steady`, the kind and strength of its
    faults change wildly from frame to frame. Only `grainy` photos have blur and noise."""

    step: float = 0.06
    ratio: float = 7.5
    sloppiness: float = 1
    steady: bool = False
    grainy: bool = True


ROUGH_PHONE = Phone()


def write_scan(
    catalogue: Catalogue,
    seed: int,
    folder: Path,
    frames: int = 9,
    side: int = 640,
    phone: Phone = ROUGH_PHONE,
) -> None:
    """Into `capture` and `truth`. A scan with an odd seed has a disc that flies through it."""
    world, start, distance = _indoors(catalogue, seed)
    numbers, drift, poses = np.random.default_rng(seed), np.eye(4), []
    for part in ("capture", "truth", "moving"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for index in range(frames):
        angle = phone.step * (index - frames // 2)
        turn = cv2.Rodrigues(np.array([0.03 * np.sin(2.0 * index), angle, 0]))[0] @ start.turn
        place = start.place + distance * (start.turn - turn)[:, 2]
        photo, depth, _, pose, focal = world.render(SceneCamera(place, turn, start.focal), side)
        depth = depth.clip(max=60)
        moving = _add_disc(photo, depth, index, distance / 2) if seed % 2 else depth < 0
        rng = Randomness(("scan", seed, 0 if phone.steady else index), 1)
        shot = photograph(rng, torch.tensor(photo).permute(2, 0, 1)[None] / 255)
        truth, coarse = torch.tensor(depth)[None, None], round(side / phone.ratio)
        reading = phone_lidar(rng, truth, coarse, phone.sloppiness)[0, 0].numpy()
        lens = Camera(side, side, focal, focal, (side - 1) / 2, (side - 1) / 2).matrix
        facts = {"intrinsics": lens, "cameraPoseARFrame": drift @ pose @ FLIP_AXES}
        frame = folder / "capture" / f"frame_{index:05}.jpg"
        write_photo(frame, photo_array(shot) if phone.grainy else photo)
        frame.with_suffix(".json").write_text(json.dumps({k: [*v.flat] for k, v in facts.items()}))
        maps = {"capture/depth_": reading * 1000, "truth/": depth * 1000, "moving/": moving}
        for name, plane in maps.items():
            cv2.imwrite(f"{folder}/{name}{index:05}.png", np.rint(plane).astype(np.uint16))
        drift = drift @ pose @ as_motion(numbers.normal(0.5, 1, 6) * DRIFT) @ np.linalg.inv(pose)
        poses.append(pose.ravel())
    np.savetxt(folder / "truth" / "poses.txt", poses)


def _indoors(catalogue: Catalogue, seed: int) -> tuple[World, SceneCamera, float]:
    for attempt in range(100):
        world = World(catalogue, ("scan", seed, attempt))
        camera = world.camera()._replace(focal=0.85)
        depth = world.render(camera, 32).depth
        if depth.max() < FARTHEST_INDOORS and 0.5 < depth.min() < depth.max() / 2:
            return world, camera, float(np.median(depth))
    raise RuntimeError("no world was indoors")


def _add_disc(photo: np.ndarray, depth: np.ndarray, index: int, distance: float) -> np.ndarray:
    rows, columns = np.indices(depth.shape) * (640 / len(depth)) - np.reshape(
        [200 + 9 * index, 150 + 25 * index], (2, 1, 1)
    )
    disc = (np.hypot(rows, columns) < 70) & (depth > distance)
    pattern = 130 + 60 * np.sin(rows / 4 + 2 * np.sin(columns / 9)) * np.cos(columns / 5)
    photo[disc], depth[disc] = pattern[disc, None] * (1.2, 0.8, 0.6), distance
    return disc
