import json
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import trimesh
from distributed import LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st

from depthlift import open_capture
from depthlift.cli.app import main
from depthlift.core.correction import Correction
from depthlift.core.errors import InputError
from depthlift.evaluation.protocol import drifted
from depthlift.io.maps import read_map
from tests.helpers import millimetres, save
from tests.jobs import exports

QUICK = "--model", "bicubic"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def scan(tmp_path):
    return exports.scanner3d(tmp_path / "scan")


@pytest.mark.parametrize("app", exports.APPS)
def test_every_apps_frames_merge_into_the_one_wall(cli, tmp_path, app):
    assert "3 frames" in cli("upsample", app(tmp_path), "-o", tmp_path / "wall.ply", *QUICK)
    cloud = trimesh.load(tmp_path / "wall.ply")
    assert len(cloud.vertices) > 200_000
    assert np.abs(cloud.vertices[:, 2] - 2).max() < 0.01
    assert np.median(cloud.colors[:, :3], 0) == pytest.approx((200, 100, 50), abs=4)


def test_the_manifests_put_the_depth_on_the_wall(cli, tmp_path):
    out = tmp_path / "out"
    cli("upsample", exports.tum(tmp_path / "tum"), "-o", out, "--size", 320, 240, *QUICK)
    trajectory = json.loads((out / "trajectory.json").read_text())["parameters"]
    frames = json.loads((out / "transforms.json").read_text())["frames"]
    assert json.loads((out / "intrinsic.json").read_text()) == trajectory[0]["intrinsic"]
    for open3d, nerf in zip(trajectory, frames, strict=True):
        z = read_map(out / nerf["depth_file_path"])[200, 30] / 1000
        matrix = np.reshape(open3d["intrinsic"]["intrinsic_matrix"], (3, 3)).T
        point = [*z * np.linalg.solve(matrix, (30, 200, 1)), 1]
        by_open3d = np.linalg.solve(np.reshape(open3d["extrinsic"], (4, 4)).T, point)
        x, y = (30.5 - nerf["cx"]) / nerf["fl_x"], (200.5 - nerf["cy"]) / nerf["fl_y"]
        np.testing.assert_allclose(
            np.dot(nerf["transform_matrix"], (x * z, -y * z, -z, 1)), by_open3d
        )
        assert by_open3d[2] == pytest.approx(2, abs=0.002) and (out / nerf["file_path"]).exists()


def test_a_correction_carries_the_depth_cameras_intrinsics_and_pose_along(cli, tmp_path):
    correction = {"shift": [0.02, -0.01], "warp": [-0.08, 0.03], "parallax": [0.02, 0.01]}
    camera = dict(zip(("fx", "fy", "cx", "cy"), exports.LENS, strict=True), width=640, height=480)
    exports.write(tmp_path / "rig.json", {"format": 1, "depth": camera, "correction": correction})
    options = "--calibration", tmp_path / "rig.json", *QUICK
    cli("upsample", exports.seven_scenes(tmp_path / "7"), "-o", tmp_path / "wall.ply", *options)
    assert np.abs(trimesh.load(tmp_path / "wall.ply").vertices[:, 2] - 2).max() < 0.01


def test_a_zip_with_a_wrapping_folder(cli, scan, tmp_path):
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "scan")
    for source, name in ((scan, "plain"), (archive, "zipped")):
        cli("upsample", source, "-o", tmp_path / name, *QUICK)
    assert contents(tmp_path / "plain") == contents(tmp_path / "zipped")


def test_plain_folders_share_one_alignment_unless_a_frame_disagrees(cli, refusal, scene, tmp_path):
    moved = drifted(scene.photo, Correction(20 / 384))
    for number, photo in enumerate([scene.photo, moved, moved * 0, moved]):
        save(tmp_path / "photos" / f"IMG_{number:04}.png", photo)
        save(tmp_path / "depths" / f"{number}.npy", scene.coarse())
    out = tmp_path / "out"
    printed = cli(
        "upsample", tmp_path / "photos", tmp_path / "depths", "-o", out, "--format", "npy"
    )
    assert (
        "corrected by" in printed and "1 without their photo" in printed and "assuming" in printed
    )
    unseen = [not np.load(path)[:, :8].any() for path in sorted(out.glob("depth/*"))]
    assert unseen == [False, True, True, True]
    assert "no poses" in refusal("upsample", tmp_path, "-o", tmp_path / "merged.ply")


def test_a_rerun_does_only_what_changed(cli, scan, tmp_path):
    command = "upsample", scan, "-o", tmp_path / "out", *QUICK
    assert "3 written" in cli(*command)
    assert "0 written, 3 already done" in cli(*command)
    save(scan / "depth_00001.png", millimetres(exports.depth(0)))
    (tmp_path / "out" / "filled" / "frame_00002.png").unlink()
    assert "2 written, 1 already done" in cli(*command)
    assert "3 written" in cli(*command, "--fill", "all")


def test_a_killed_job_ends_with_the_same_files(cli, tmp_path):
    scan, killed = exports.scanner3d(tmp_path / "scan", 14), tmp_path / "killed"
    with subprocess.Popen(
        [sys.executable, "-m", "depthlift", "upsample", scan, "-o", killed]
    ) as job:
        while job.poll() is None and not any(killed.glob("depth/frame_00002.png")):
            time.sleep(0.002)
        job.kill()
    assert not (killed / "transforms.json").exists()
    assert "already done" in cli("upsample", scan, "-o", killed)
    cli("upsample", scan, "-o", tmp_path / "whole")
    assert contents(killed) == contents(tmp_path / "whole")


def test_a_bad_frame_is_reported_and_the_others_are_done(scan, tmp_path, capsys):
    (scan / "frame_00000.json").write_text("{")
    (scan / "depth_00001.png").write_bytes(b"")
    assert main(["upsample", str(scan), "-o", str(tmp_path / "out")]) == 1
    first, second, last = capsys.readouterr().err.splitlines()
    assert "frame_00000" in first and "depth_00001.png" in second and "2 of 3 frames failed" in last
    assert [path.name for path in tmp_path.glob("out/depth/*")] == ["frame_00002.png"]


def test_a_cluster_gives_the_same_files(cli, scan, tmp_path):
    cli("upsample", scan, "-o", tmp_path / "here")
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        cli("upsample", scan, "-o", tmp_path / "there", "--cluster", cluster.scheduler_address)
    assert contents(tmp_path / "here") == contents(tmp_path / "there")


def test_nothing_of_the_users_is_overwritten(cli, refusal, scan, tmp_path):
    before = contents(scan)
    assert "did not write" in refusal("upsample", exports.tum(tmp_path / "tum"), "-o", scan)
    assert contents(scan) == before
    cli("upsample", scan, "-o", tmp_path / "out", *QUICK)
    before = contents(tmp_path / "out")
    assert "never overwritten" in refusal("upsample", tmp_path / "out", "-o", tmp_path / "out")
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("source", "cause"),
    [("scan/frame_00000.jpg", "PHOTO DEPTH"), ("gone", "No such file"), ("empty", "no image")],
)
def test_what_is_no_capture(refusal, scan, tmp_path, source, cause):
    (tmp_path / "empty").mkdir()
    assert cause in refusal("upsample", tmp_path / source, "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module", params=[app for app in exports.APPS if app is not exports.record3d])
def export(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("export"))


@settings(max_examples=25)
@given(st.data())
def test_a_garbled_text_file_gives_a_frame_or_a_clear_error(export, data):
    texts = sorted(p for p in export.rglob("*.*") if p.suffix not in (".png", ".jpg", ".mp4"))
    path = data.draw(st.sampled_from(texts))
    original = path.read_text()
    start = data.draw(st.integers(0, len(original)))
    junk = data.draw(st.sampled_from(["", ",", "\n", "nan", "x", "-", "e999", '"', "null"]))
    path.write_text(original[:start] + junk + original[start + data.draw(st.integers(0, 9)) :])
    try:
        with open_capture(export) as capture:
            for frame in capture:
                assert frame.pose is None or np.isfinite(frame.pose).all()
    except InputError as error:
        assert "cannot read" in str(error) or "calibration" in str(error)
    finally:
        path.write_text(original)


@pytest.mark.parametrize(
    ("name", "median"),
    [
        ("3dscanner-boards", 0.5),
        ("3dscanner-chair", 2),
        ("7scenes", 2),
        ("android-depth16", 0.8),
        ("azure-kinect", 1.5),
        ("cleargrasp-exr", 0.6),
        ("iphone-float-tiff", 0.3),
        ("pgm", 3),
        ("realsense-unaligned", 3),
        ("tum", 1.2),
    ],
)
def test_real_captures_are_in_metres(public_data, name, median):
    folder = public_data / "captures" / name
    frame = next(iter(open_capture(folder, fit="centre")))
    metres = np.median(frame.depth[frame.valid]) * frame.unit.metres(frame.depth, frame.valid)
    assert median / 1.6 < metres < median * 1.6
