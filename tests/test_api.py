"""The public names, as a program uses them."""

import gc
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import fields
from typing import get_type_hints

import numpy as np
import pytest

import depthlift
from depthlift.core import options
from depthlift.core.correction import Correction
from depthlift.core.errors import in_command_terms
from depthlift.evaluation.protocol import drifted
from tests.helpers import ROOT
from tests.jobs import exports

PROGRAM = """import depthlift
result: depthlift.Result = depthlift.upsample("p", "d", fill="all", calibration=[[1.0]])
depthlift.upsample("p", "d", fil="all")
depthlift.upsample("p", "d", fill="everything")
depthlift.load()("p", "d", align=3)
depthlift.load().stream()("p", "d", knd="range")
depthlift.open_capture("scan", fit="middle")
depthlift.upsample_capture("scan", "out", sise=(4, 3))
depthlift.upsampel("p", "d")
"""


@pytest.fixture(scope="module")
def bicubic():
    return depthlift.load("bicubic")


def test_mypy_refuses_misspelt_keywords_and_wrong_choices():
    command = [sys.executable, "-m", "mypy", "--config-file", os.devnull, "-c", PROGRAM]
    command += ["--follow-imports", "silent", "--cache-dir", ROOT / ".mypy_cache" / "program"]
    printed = subprocess.run(command, capture_output=True, text=True, cwd=ROOT / "src").stdout
    errors = [line for line in printed.splitlines() if ": error:" in line]
    assert [int(line.split(":")[1]) for line in errors] == [3, 4, 5, 6, 7, 8, 9], printed


@pytest.mark.parametrize(
    ("keywords", "settings"),
    [(options.Keywords, options.Options), (options.ReadKeywords, options.ReadOptions)],
)
def test_the_typed_keywords_are_the_options(keywords, settings):
    assert get_type_hints(keywords) == {field.name: field.type for field in fields(settings)}


def test_every_public_name_exists():
    assert [getattr(depthlift, name).__name__ for name in depthlift.__all__] == depthlift.__all__


def test_a_capture_yields_every_frame_in_order(bicubic, tmp_path):
    scan = exports.scanner3d(tmp_path)
    (scan / "frame_00001.jpg").unlink()
    frames = list(depthlift.open_capture(scan))
    assert [(f.time, f.photo is None) for f in frames] == [(0, False), (0.1, True), (0.2, False)]
    for index, frame in enumerate(frames):
        np.testing.assert_allclose(frame.pose, exports.pose(index), atol=1e-9)
        assert np.array_equal(frame.confidence, exports.CONFIDENCE)
        result = bicubic(frame)
        assert result.depth.shape == (480, 640)
        assert np.abs(result.points(world=True)["place"][:, 2] - 2).max() < 0.01


@pytest.mark.parametrize(("app", "photos"), [("tum", "rgb/*"), ("seven_scenes", "*color*")])
def test_depth_without_a_photo_is_a_frame_too(tmp_path, app, photos):
    sorted(getattr(exports, app)(tmp_path).glob(photos))[1].unlink()
    frames = list(depthlift.open_capture(tmp_path))
    assert [frame.photo is None for frame in frames] == [False, True, False]
    np.testing.assert_allclose(frames[1].pose, exports.pose(1), atol=1e-6)


def test_frames_are_read_only_when_asked_for(tmp_path):
    (exports.scanner3d(tmp_path) / "depth_00001.png").write_bytes(b"")
    frames = iter(depthlift.open_capture(tmp_path))
    assert next(frames).name == "frame_00000"
    with pytest.raises(depthlift.DepthliftError, match="depth_00001"):
        next(frames)


def test_a_dropped_capture_removes_what_it_unpacked(tmp_path, monkeypatch):
    archive = shutil.make_archive(tmp_path / "packed", "zip", exports.scanner3d(tmp_path / "scan"))
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    assert [any((tmp_path / "scratch").iterdir()) for _ in depthlift.open_capture(archive)] == [
        1
    ] * 3
    gc.collect()
    assert not any((tmp_path / "scratch").iterdir())


def test_a_frame_gives_what_its_arrays_give(lift, scene):
    frame, expected = (
        depthlift.read_frame(scene.photo, scene.coarse()),
        lift(scene.photo, scene.coarse()),
    )
    for run in lift, lift.stream(), depthlift.upsample:
        assert np.array_equal(run(frame).depth, expected.depth)
    with pytest.raises(depthlift.DepthliftError, match="read already"):
        lift(frame, depth_unit="mm")
    with pytest.raises(depthlift.DepthliftError, match="give the depth"):
        lift(scene.photo)


def test_python_does_for_a_capture_what_the_command_does(cli, tmp_path):
    scan = exports.scanner3d(tmp_path / "scan")
    report = depthlift.upsample_capture(scan, tmp_path / "out", model="bicubic", fill="all")
    assert (len(report.records), report.errors) == (3, {})
    command = "upsample", scan, "-o", tmp_path / "out", "--model", "bicubic", "--fill", "all"
    assert "0 written, 3 already done" in cli(*command)


def test_a_found_calibration_can_be_given_back(bicubic, scene):
    photo = drifted(scene.photo, Correction(14 / 384))
    first = bicubic(photo, scene.coarse(), align="auto")
    again = bicubic(photo, scene.coarse(), calibration=first.alignment.calibration)
    assert first.alignment.status == "corrected" and np.array_equal(first.depth, again.depth)


@pytest.mark.parametrize(
    "form", [np.array, list, lambda k: depthlift.Camera.from_matrix((384, 288), k)]
)
def test_intrinsics_of_an_off_centre_crop(bicubic, scene, form):
    matrix = [[300, 0, -20], [0, 310, 150], [0, 0, 1]]
    result = bicubic(scene.photo, np.full((36, 48), 2.0), calibration=form(matrix))
    assert result.camera == depthlift.Camera(384, 288, 300, 310, -20, 150)
    assert result.points()["place"][0] == pytest.approx([2 * 20 / 300, -2 * 150 / 310, 2])


@pytest.mark.parametrize("wrong", [3, np.eye(4), np.ones((3, 3)), {"fx": 1}])
def test_what_is_no_calibration(bicubic, scene, wrong):
    with pytest.raises(depthlift.DepthliftError, match="`calibration`"):
        bicubic(scene.photo, scene.coarse(), calibration=wrong)


def test_a_masked_arrays_mask_marks_holes(scene):
    depth = np.ma.masked_greater(scene.coarse(), np.median(scene.truth))
    assert np.array_equal(depthlift.read_frame(scene.photo, depth).valid, ~depth.mask)


def test_errors_name_keywords_in_python_and_options_in_the_command(bicubic, scene):
    with pytest.raises(depthlift.DepthliftError, match="`fit='centre'`") as refused:
        bicubic(scene.photo, np.ones((27, 48)))
    assert "--" not in str(refused.value)
    assert "--calibration, or --fit centre if" in in_command_terms(str(refused.value))
