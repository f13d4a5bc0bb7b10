import numpy as np
import pytest
import torch

from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.rooms import generate_rooms
from depthlift.synthetic.solids import BALL, BOX, CYLINDER, SceneCamera, Solid, cast


@pytest.mark.parametrize(("shape", "area"), [(BOX, 4), (CYLINDER, 4), (BALL, np.pi)])
def test_a_far_solid_has_its_depth_and_outline(shape, area):
    eye = SceneCamera(np.zeros(3), np.eye(3), focal=10)
    wall = Solid(np.array([0, 0, 46]), np.diag([9, 9, 1]), BOX, 0)
    solid = Solid(np.array([0, 0, 40]), np.eye(3), shape, 0)
    hits = cast([solid, wall], eye, eye.rays(200, torch.device("cpu")))
    assert hits.depth[100, 100] == pytest.approx(39, abs=0.001)
    assert hits.depth[0, 0] == pytest.approx(45)
    assert (hits.solid == 0).sum() / 50**2 == pytest.approx(area, rel=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_a_room_is_decided_by_its_seed_and_has_steps(seed):
    with torch.device("meta"):
        room, again = (generate_rooms(Randomness(seed, 2, "cpu"), 96, wander=0.5) for _ in range(2))
    assert all(map(torch.equal, room, again, strict=True))
    assert room.photo.isfinite().all() and 0.1 < room.depth.min() < room.depth.max() < 30
    assert (room.depth.log().diff().abs() > 0.05).float().mean() > 0.005
