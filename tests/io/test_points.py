import json

import numpy as np
import pytest
import trimesh
from pypcd4 import PointCloud

from depthlift import read_frame
from depthlift.core.errors import InputError
from tests.helpers import save

PHOTO = np.zeros((120, 160, 3), np.uint8)
MATRIX = np.array([[100.0, 0, 80], [0, 100, 60], [0, 0, 1]])
# The LiDAR has x ahead, y left and z up, and stands above the camera.
LIDAR = np.array([[0.0, -1, 0, 0], [0, 0, -1, -0.3], [1, 0, 0, 0]])


def grid(z, columns, rows):
    pixels = np.stack(np.meshgrid(columns, rows, [1]), -1).reshape(-1, 3)
    return z * pixels @ np.linalg.inv(MATRIX).T


@pytest.fixture
def kitti(tmp_path):
    lines = {"P2": MATRIX @ np.eye(3, 4), "R0_rect": np.eye(3), "Tr_velo_to_cam": LIDAR}
    text = "".join(f"{k}: {' '.join(map(str, v.ravel()))}\n" for k, v in lines.items())
    (tmp_path / "calib.txt").write_text(text)
    return tmp_path / "calib.txt"


def scan():
    """A wall at 10 m, ahead and behind, in the LiDAR's axes."""
    wall = grid(10, range(0, 160, 4), range(0, 120, 4))
    return ((np.vstack([wall, -wall]) - LIDAR[:, 3]) @ LIDAR[:, :3]).astype(np.float32)


@pytest.mark.parametrize("kind", ["kitti", "nuscenes", "ply", "pcd", "npy", "array"])
def test_every_cloud_lands_on_its_pixels(tmp_path, kitti, kind):
    points, path = scan(), tmp_path / f"cloud.{kind}"
    if kind in ("kitti", "nuscenes"):
        extra = np.random.default_rng(0).random((len(points), 1 + (kind == "nuscenes")), np.float32)
        path = save(tmp_path / "cloud.bin", np.hstack([points, extra]))
    elif kind == "ply":
        trimesh.PointCloud(points).export(path)
    elif kind == "pcd":
        PointCloud.from_xyz_points(points).save(path)
    else:
        path = save(path, points) if kind == "npy" else points
    frame = read_frame(PHOTO, path, calibration=kitti)
    assert frame.valid.sum() == 1200 and frame.depth[::4, ::4] == pytest.approx(10)


def test_points_behind_a_near_thing_are_hidden():
    board = grid(2, range(41, 100, 2), range(31, 90, 2))
    points = np.vstack([board, grid(10, range(0, 160, 2), range(0, 120, 2))])
    depth = read_frame(PHOTO, points, calibration=MATRIX).depth
    assert depth[33:87, 43:97].max() == pytest.approx(2) and depth[:30:2, ::2] == pytest.approx(10)


def test_a_cloud_needs_the_way_to_the_camera(tmp_path):
    for calibration, cause in ((None, "intrinsics"), (MATRIX, "behind the camera")):
        with pytest.raises(InputError, match=cause):
            read_frame(PHOTO, scan(), calibration=calibration)
    back = np.linalg.inv(np.vstack([LIDAR, (0, 0, 0, 1)]))
    (tmp_path / "c.json").write_text(json.dumps({"K": MATRIX.tolist(), "cam2lidar": back.tolist()}))
    assert read_frame(PHOTO, scan(), calibration=tmp_path / "c.json").valid.sum() == 1200
