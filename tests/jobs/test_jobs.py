import json
import os
import shutil
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from distributed import LocalCluster

from depthlift import Camera, DepthliftError, upsample_capture
from depthlift.cli.app import main
from depthlift.io.maps import read_map
from depthlift.io.photos import read_photo
from tests.helpers import LOOPBACK, QUICK, contents, millimetres, save
from tests.jobs import exports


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
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster:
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


def test_a_users_manifests_are_kept(cli, scan, tmp_path):
    out = tmp_path / "out"
    save(out / ".DS_Store.png", exports.CONFIDENCE).rename(out / ".DS_Store")
    cli("upsample", scan, "-o", out, *QUICK)
    (out / "transforms.json").write_text("refined by hand")
    assert "transforms.depthlift.json" in cli(
        "upsample", scan, "-o", out, "--size", 320, 240, *QUICK
    )
    assert (out / "transforms.json").read_text() == "refined by hand"
    assert json.loads((out / "intrinsic.json").read_text())["width"] == 320

    pairs = scan / "frame_*.jpg", scan / "depth_*.png"
    cli("upsample", *pairs, "-o", tmp_path / "unposed", *QUICK)
    (tmp_path / "unposed" / "trajectory.json").write_text("from a tracker")
    cli("upsample", *pairs, "-o", tmp_path / "unposed", "--fill", "all", *QUICK)
    assert (tmp_path / "unposed" / "trajectory.json").read_text() == "from a tracker"


def test_another_capture_is_not_mixed_in(cli, refusal, scan, tmp_path):
    out, namesake = tmp_path / "out", exports.scanner3d(tmp_path / "namesake")
    for photo in namesake.glob("*.jpg"):
        save(photo, exports.photo(5))
    cli("upsample", scan, "-o", out, *QUICK)
    before = contents(out)
    for other in (namesake, exports.tum(tmp_path / "tum")):
        assert "another capture" in refusal("upsample", other, "-o", out, *QUICK)
    assert contents(out) == before


def test_a_second_job_at_once_is_refused(scan, tmp_path):
    def with_a_second_job(frames, total):
        with pytest.raises(DepthliftError, match="another job"):
            upsample_capture(scan, tmp_path / "out", model="bicubic")
        yield from frames

    assert upsample_capture(
        scan, tmp_path / "out", model="bicubic", track=with_a_second_job
    ).records


def test_a_rerun_leaves_what_a_first_run_would(cli, scan, tmp_path):
    cli("upsample", scan, "-o", tmp_path / "rerun", "--format", "npy", *QUICK)
    for path in scan.glob("*_00001.*"):
        path.unlink()
    assert "removed" in cli("upsample", scan, "-o", tmp_path / "rerun", *QUICK)
    cli("upsample", scan, "-o", tmp_path / "first", *QUICK)
    assert contents(tmp_path / "rerun") == contents(tmp_path / "first")


def test_range_in_floats_reaches_nerfstudio_as_z_in_millimetres(cli, scan, tmp_path):
    x, y = np.meshgrid(np.arange(160) * 4 + 1.5 - 321, np.arange(120) * 4 + 1.5 - 238)
    for path in scan.glob("depth_*.png"):
        save(path, millimetres(2 * np.sqrt((x / 520) ** 2 + (y / 530) ** 2 + 1)))
    out = tmp_path / "out"
    cli("upsample", scan, "-o", out, "--kind", "range", "--format", "tiff", *QUICK)
    written = read_map(
        out / json.loads((out / "transforms.json").read_text())["frames"][0]["depth_file_path"]
    )
    assert written.dtype == np.uint16 and np.abs(written[written > 0] - 2000.0).max() < 10


@pytest.mark.parametrize("fisheye", [False, True])
def test_the_pinhole_that_is_written_describes_the_images(tmp_path, fisheye):
    lens = (-0.05, 0.02, 0, 0) if fisheye else (0.5, -2.6, 0, 0, 1.5, 0.2, -2.4, 1.4)
    camera = Camera(640, 480, 400, 400, 320, 240, lens, fisheye)
    ray = np.array([[0.6 + 0.4j]])
    seen = camera.project(ray).item()
    photo, depth = np.zeros((480, 640, 3), np.uint8), np.full((480, 640), 2000, np.uint16)
    for image, value in ((photo, (255, 255, 255)), (depth, 1000)):
        cv2.circle(image, (round(seen.real), round(seen.imag)), 9, value, -1)
    pair = save(tmp_path / "in" / "rgb.png", photo), save(tmp_path / "in" / "depth.png", depth)
    out = tmp_path / "out"
    upsample_capture(pair[0].parent, out, model="bicubic", calibration=camera)
    matrix = np.reshape(
        json.loads((out / "intrinsic.json").read_text())["intrinsic_matrix"], (3, 3)
    )
    expected = (matrix.T @ (0.6, 0.4, 1))[1::-1]
    assert abs(complex(*expected[::-1]) - seen) > 10
    for marked in (
        read_photo(out / "color/rgb.jpg")[..., 0] > 128,
        read_map(out / "depth/rgb.png") == 1000,
    ):
        assert np.argwhere(marked).mean(0) == pytest.approx(expected, abs=1.5)


def test_a_terminated_job_leaves_nothing_unpacked(tmp_path):
    scratch, out = tmp_path / "scratch", tmp_path / "out"
    scratch.mkdir()
    archive = shutil.make_archive(tmp_path / "scan", "zip", exports.scanner3d(tmp_path / "in", 40))
    command = sys.executable, "-m", "depthlift", "upsample", archive, "-o", out
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as job:
        while job.poll() is None and not any(out.glob("depth/frame*")):
            time.sleep(0.002)
        assert any(scratch.glob("depthlift-*"))
        job.terminate()
    assert job.returncode == 143 and not any(scratch.glob("depthlift-*"))


def test_a_cluster_with_no_worker_says_so(refusal, monkeypatch, scan, tmp_path):
    monkeypatch.setattr("depthlift.jobs.cluster.WORKER_SECONDS", 0.3)
    with LocalCluster(n_workers=0, **LOOPBACK) as cluster:
        command = "upsample", scan, "-o", tmp_path / "out", "--cluster", cluster.scheduler_address
        assert "no worker" in refusal(*command, *QUICK)


def test_a_lost_scheduler_is_one_of_our_errors(monkeypatch, tmp_path):
    monkeypatch.setattr("depthlift.jobs.cluster.CONNECT_SECONDS", 1)
    scan = exports.scanner3d(tmp_path / "scan", 14)
    cluster = LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK)

    def losing_the_cluster(frames, total):
        yield next(frames)
        cluster.close()
        yield from frames

    with pytest.raises(DepthliftError, match="the cluster at"):
        options = {"cluster": cluster.scheduler_address, "track": losing_the_cluster}
        upsample_capture(scan, tmp_path / "out", model="bicubic", **options)


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("Failed to allocate memory")])
def test_running_out_of_memory_is_one_line(refusal, monkeypatch, scan, tmp_path, error):
    def exhausted(*arguments, **keywords):
        raise error

    monkeypatch.setattr("depthlift.jobs.workers.lift_frame", exhausted)
    assert "out of memory" in refusal("upsample", scan, "-o", tmp_path / "out", *QUICK)
