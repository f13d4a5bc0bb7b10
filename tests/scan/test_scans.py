import json
import shutil
from types import SimpleNamespace

import numpy as np
import pycolmap
import pytest
import trimesh
from distributed import LocalCluster

import depthlift
from depthlift.io.clouds import POINT, merge
from depthlift.io.maps import read_map
from depthlift.io.photos import read_photo
from depthlift.io.poses import FLIP_AXES
from depthlift.scan.pose_graph import solve
from depthlift.scan.registration import Link
from depthlift.scan.twists import as_motion, spread_information
from tests.helpers import LOOPBACK, QUICK, contents
from tests.scan import corner

WITH_PHOTOS = 0, 2, 3, 4, 5, 6


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    """Something flies through it."""
    root = tmp_path_factory.mktemp("scan")
    truths = corner.write_scan(root / "in", moving=True)
    report = depthlift.upsample_capture(root / "in", root / "out", normals=True)
    depthlift.upsample_capture(root / "in", root / "alone", single_frames=True)
    folders = {name: root / name for name in ("out", "alone")}
    return SimpleNamespace(
        source=root / "in", truths=np.take(truths, WITH_PHOTOS, 0), report=report, **folders
    )


def maps(folder):
    return np.array([read_map(path) for path in sorted(folder.iterdir())])


def poses(folder):
    frames = json.loads((folder / "transforms.json").read_text())["frames"]
    return np.array([frame["transform_matrix"] for frame in frames]) @ FLIP_AXES


def test_the_poses_lose_most_of_their_drift(scan):
    true = np.array([corner.pose(index) for index in WITH_PHOTOS])
    given, refined = (
        np.abs(poses(folder) - true)[:, :3].mean() for folder in (scan.alone, scan.out)
    )
    assert refined < given / 2
    assert "poses moved by up to" in str(scan.report)


def test_several_views_beat_one_and_spare_what_moves(scan):
    alone, helped = (
        np.abs(maps(f / "depth") / 1000 / scan.truths - 1) for f in (scan.alone, scan.out)
    )
    moving = scan.truths == 1
    assert helped[~moving].mean() < 0.95 * alone[~moving].mean()
    assert helped[moving].mean() < alone[moving].mean() * 1.01


def test_confidence_tells_right_from_wrong(scan):
    right = np.abs(maps(scan.out / "depth") / 1000 / scan.truths - 1) < 0.01
    confidence = maps(scan.out / "confidence") / 255
    assert confidence[right].mean() > confidence[~right].mean() + 0.2


def test_a_rerun_redoes_nothing_and_a_broken_run_ends_the_same(scan, tmp_path):
    out = shutil.copytree(scan.out, tmp_path / "out")
    (out / "depth" / "frame_00003.png").unlink()
    assert depthlift.upsample_capture(scan.source, out, normals=True).skipped == 5
    assert contents(out) == contents(scan.out)


def test_a_cluster_gives_the_same_files(scan, tmp_path):
    with LocalCluster(n_workers=1, threads_per_worker=2, **LOOPBACK) as cluster:
        address = cluster.scheduler_address
        depthlift.upsample_capture(scan.source, tmp_path, normals=True, cluster=address)
    assert contents(tmp_path) == contents(scan.out)


def test_the_apps_poses_can_be_kept(scan, cli, tmp_path):
    assert "poses moved" not in cli("upsample", scan.source, "-o", tmp_path, "--keep-poses")
    assert np.array_equal(poses(tmp_path), poses(scan.alone))
    assert np.abs(maps(tmp_path / "depth") - maps(scan.out / "depth").astype(int)).mean() < 1


def test_a_still_camera_changes_nothing(tmp_path):
    corner.write_scan(tmp_path / "in", count=3, step=0)
    for name in ("single", "default"):
        depthlift.upsample_capture(tmp_path / "in", tmp_path / name, single_frames=name == "single")
    assert contents(tmp_path / "single") == contents(tmp_path / "default")


def test_pixels_under_a_confidence_can_be_left_empty(lift, scene):
    whole, sure = (lift(scene.photo, scene.coarse(), drop_below=least) for least in (0, 0.6))
    assert np.array_equal(sure.valid, whole.confidence >= 0.6) and not sure.valid.all()
    assert np.array_equal(sure.depth, whole.depth * sure.valid)
    with pytest.raises(depthlift.DepthliftError, match="from 0 to 1"):
        lift(scene.photo, scene.coarse(), drop_below=60)


def test_pycolmap_reads_the_model_and_the_seed_lies_on_the_surfaces(scan):
    model = pycolmap.Reconstruction(scan.out / "sparse" / "0")
    image = model.find_image_with_name("frame_00004.jpg")
    assert image.projection_center() == pytest.approx(poses(scan.out)[3, :3, 3])
    ahead = (poses(scan.out)[3] @ (0.2, 0.1, 2, 1))[:3]
    assert image.project_point(ahead) == pytest.approx([128 + 22, 96 + 11])
    named = json.loads((scan.out / "transforms.json").read_text())["ply_file_path"]
    seed = trimesh.load(scan.out / named).vertices
    assert len(seed) == model.num_points3D() > 10_000
    assert np.median(distances(seed)) < 0.03


def distances(points):
    return np.min([np.abs(points[:, axis] - place) for axis, place, _ in corner.FACES], 0)


def test_normal_maps(scan):
    normals = np.array([read_photo(path) for path in (scan.out / "normals").iterdir()]) / 127.5 - 1
    wall, floor = normals[:, 20:60, 200:240], normals[:, 175:185, 100:200]
    assert np.median(wall, (0, 1, 2)) == pytest.approx([0, 0, -1], abs=0.15)
    assert np.median(floor, (0, 1, 2)) == pytest.approx([0, -1, 0], abs=0.15)


@pytest.mark.parametrize("suffix", [".ply", ".glb", ".obj"])
def test_the_mesh_lies_on_the_surfaces_in_their_colours(scan, cli, tmp_path, suffix):
    source = scan.source if suffix == ".ply" else scan.out
    assert "triangles" in cli("mesh", source, "-o", tmp_path / f"m{suffix}", "--voxel", 0.03)
    mesh = trimesh.load(tmp_path / f"m{suffix}", force="mesh")
    assert np.percentile(distances(mesh.vertices), 90) < 0.06 and mesh.area > 5
    linear = 2.2 if suffix == ".glb" else 1
    assert np.median(mesh.visual.vertex_colors[:, 0]) == pytest.approx(255 * 0.5**linear, abs=12)


def test_a_mesh_that_cannot_be_made_is_refused(scan, refusal, tmp_path):
    out = tmp_path / "mesh.ply"
    assert ".glb" in refusal("mesh", scan.source, "-o", tmp_path / "mesh.stl")
    assert "larger --voxel" in refusal("mesh", scan.out, "-o", out, "--voxel", 0.002)
    for path in scan.source.glob("[df]*_0000[23].[pj][np]g"):
        shutil.copy(path, tmp_path)
    assert "no poses" in refusal("mesh", tmp_path, "-o", out, *QUICK)
    assert "--calibration" in refusal(
        "upsample", tmp_path, "-o", scan.out.parent / "n", "--normals"
    )
    assert not out.exists()


def test_a_loop_is_closed_and_a_wrong_link_outvoted():
    step, count = as_motion(np.array([0, np.pi / 10, 0, 0.3, 0, 0])), 21
    true, given = (
        [np.linalg.matrix_power(motion, index) for index in range(count)]
        for motion in (step, step @ as_motion(np.array([0, 0.002, 0, 0, 0.004, 0])))
    )
    sure = spread_information(0.001, 0.001)
    links = {
        (a, b): Link(np.linalg.inv(true[b]) @ true[a], sure) for a, b in ((20, 0), (19, 0), (20, 1))
    }
    links[10, 2] = Link(np.eye(4), sure)
    assert np.abs(np.subtract(solve(given, given, links), true)).max() < 0.02
    assert np.abs(np.subtract(given, true)).max() > 0.07


def test_merging_keeps_one_point_for_each_voxel():
    clouds = np.zeros((3, 4000), POINT)
    clouds["place"] = np.random.default_rng(0).uniform(
        (-9, -0.1, -0.1), (9, 0.1, 0.1), (3, 4000, 3)
    )
    merged = np.concatenate(
        [*merge([(cloud, np.eye(4)) for cloud in (*clouds, clouds[0][:0])], 0.05)]
    )
    kept, filled = (
        np.floor(p["place"].reshape(-1, 3).astype(float) / 0.05) for p in (merged, clouds)
    )
    assert len(kept) == len(np.unique(kept, axis=0)) == len(np.unique(filled, axis=0))
