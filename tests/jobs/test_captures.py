import json
import shutil
import zipfile

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from depthlift import open_capture
from depthlift.core.correction import Correction
from depthlift.core.errors import InputError
from depthlift.evaluation.protocol import drifted
from depthlift.io.maps import read_map
from tests.helpers import QUICK, contents, millimetres, save
from tests.jobs import exports

BINARY = ".png", ".jpg", ".mp4", ".npy", ".exr"


@pytest.mark.parametrize("app", exports.APPS)
def test_every_apps_frames_merge_into_the_one_wall(cli, tmp_path, app):
    assert "3 frames" in cli("upsample", app(tmp_path), "-o", tmp_path / "wall.ply", *QUICK)
    cloud = trimesh.load(tmp_path / "wall.ply")
    assert len(cloud.vertices) > 200_000
    assert np.abs(cloud.vertices[:, 2] - 2).max() < 0.01
    assert np.median(cloud.colors[:, :3], 0)[::2] == pytest.approx((200, 50), abs=4)


@pytest.mark.parametrize("app", exports.APPS)
def test_each_photo_goes_with_its_own_depth_and_pose(tmp_path, app):
    with open_capture(app(tmp_path)) as capture:
        frames = [frame for frame in capture if frame.photo is not None]
        assert not capture.notes
    assert len(frames) == exports.COUNT
    for index, frame in enumerate(frames):
        assert frame.photo[99, 99] == pytest.approx(exports.photo(index)[99, 99], abs=5)
        assert frame.pose == pytest.approx(exports.pose(index), abs=2e-3)


def test_poses_that_never_change_are_no_poses(refusal, tmp_path):
    clip = exports.record3d(tmp_path, poses=[[0, 0, 0, 1, 0, 0, 0]] * 3)
    assert "no poses" in refusal("upsample", clip, "-o", tmp_path / "face.ply")


def test_our_own_output_is_a_capture(cli, scan, tmp_path):
    cli("upsample", scan, "-o", tmp_path / "out", "--format", "exr", *QUICK)
    assert "nerfstudio" in cli("upsample", tmp_path / "out", "-o", tmp_path / "wall.ply", *QUICK)
    assert np.abs(trimesh.load(tmp_path / "wall.ply").vertices[:, 2] - 2).max() < 0.01


def test_files_that_were_not_understood_are_named(cli, tmp_path):
    save(tmp_path / "in" / "rgb" / "0.png", exports.photo(0))
    save(tmp_path / "in" / "depth" / "0.png", millimetres(exports.depth(0)))
    exports.write(tmp_path / "in" / "cam_K.txt", exports.table(exports.MATRIX))
    exports.write(tmp_path / "in" / "traj.log", "0 0 1")
    printed = cli("upsample", tmp_path / "in", "-o", tmp_path / "out", *QUICK)
    assert (
        "cam_K.txt: name it as --calibration" in printed and "no pose was read from traj" in printed
    )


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


def test_names_as_windows_leaves_them(cli, scan, tmp_path):
    cli("upsample", scan, "-o", tmp_path / "clean", *QUICK)
    with zipfile.ZipFile(tmp_path / "packed.zip", "w") as archive:
        archive.writestr("README.txt", "a scan")
        for path in list(scan.iterdir()):
            shouted = path.rename(path.with_suffix(path.suffix.upper()))
            archive.writestr(f"scan\\{shouted.name}", shouted.read_bytes())
    for source, name in ((scan, "loose"), (tmp_path / "packed.zip", "zipped")):
        cli("upsample", source, "-o", tmp_path / name, *QUICK)
        assert contents(tmp_path / name) == contents(tmp_path / "clean")


def test_errors_name_the_zip_and_not_where_it_was_unpacked(scan, tmp_path):
    (scan / "depth_00000.png").write_bytes(b"")
    archive = shutil.make_archive(tmp_path / "packed", "zip", scan)
    with pytest.raises(InputError, match=r"packed\.zip.depth_00000"):
        list(open_capture(archive))


def test_a_zip_past_the_limit_is_not_unpacked(refusal, monkeypatch, scan, tmp_path):
    monkeypatch.setattr("depthlift.io.captures.archives.MAX_BYTES", 1000)
    archive = shutil.make_archive(tmp_path / "packed", "zip", scan)
    assert "unpack it yourself" in refusal("upsample", archive, "-o", tmp_path / "out")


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


@pytest.mark.parametrize(
    ("source", "cause"),
    [("scan/frame_00000.jpg", "PHOTO DEPTH"), ("gone", "No such file"), ("empty", "no frames")],
)
def test_what_is_no_capture(refusal, scan, tmp_path, source, cause):
    (tmp_path / "empty").mkdir()
    assert cause in refusal("upsample", tmp_path / source, "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module", params=exports.FOLDER_APPS)
def export(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("export"))


@settings(max_examples=15)
@given(st.data())
def test_a_garbled_text_file_gives_a_frame_or_a_clear_error(export, data):
    texts = sorted(p for p in export.rglob("*.*") if p.suffix not in BINARY)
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
