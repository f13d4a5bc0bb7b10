import json
import subprocess
import sys

import numpy as np
import pytest
import trimesh

from depthlift.core.correction import Correction
from depthlift.evaluation.protocol import drifted
from depthlift.io.maps import read_map
from tests.helpers import millimetres, save


@pytest.fixture
def files(tmp_path, scene, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "photo.jpg", scene.photo, quality=95)
    save(tmp_path / "grey.png", scene.photo[..., 1])
    save(tmp_path / "depth.png", millimetres(scene.coarse()))
    save(tmp_path / "dense.png", millimetres(scene.truth))
    save(tmp_path / "metres.tiff", scene.coarse())
    save(tmp_path / "preview.png", scene.photo[::8, ::8])
    save(tmp_path / "empty.png", millimetres(scene.coarse() * 0))
    save(tmp_path / "dense.exr", scene.truth)
    for name in ("photo.jpg", "depth.png", "dense.exr"):
        whole = (tmp_path / name).read_bytes()
        (tmp_path / f"cut-{name}").write_bytes(whole[: len(whole) // 2])
    return tmp_path


@pytest.mark.parametrize(("depth", "unit"), [("depth.png", "mm"), ("metres.tiff", "m")])
def test_writes_16_bit_millimetres(cli, files, scene, depth, unit):
    printed = cli("upsample", "photo.jpg", depth, "-o", "new/out.png")
    assert f"assumed in {unit}," in printed and "384x288" in printed
    written = read_map(files / "new" / "out.png")
    assert written.dtype == np.uint16
    assert np.median(np.abs(written / 1000 / scene.truth - 1)) < 0.002


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.jpg depth.png -o out.png", "missing.jpg: No such file"),
        ("photo.jpg missing.png -o out.png", "missing.png: No such file"),
        ("cut-photo.jpg depth.png -o out.png", "truncated"),
        ("photo.jpg cut-depth.png -o out.png", "truncated"),
        ("photo.jpg cut-dense.exr -o out.png", "truncated"),
        ("depth.png photo.jpg -o out.png", "swapped"),
        ("dense.png grey.png -o out.png", "swapped"),
        ("photo.jpg preview.png -o out.png", "colour image"),
        ("photo.jpg empty.png -o out.png", "no valid pixel"),
        ("photo.jpg depth.png -o out.jpg", "suffix"),
        ("photo.jpg depth.png -o depth.png", "never overwritten"),
        ("photo.jpg depth.png -o photo.jpg/out.png", "cannot write"),
        ("photo.jpg depth.png -o out.png --model nope", "lift-bicubic"),
        ("photo.jpg depth.png -o out.png --model c2pd", "depthlift train recipes/c2pd-x8.toml"),
        ("photo.jpg depth.png -o out.png --model depth.png", "cannot read the weights"),
        ("photo.jpg depth.png -o out.png --device cuda:9", "not available"),
        ("photo.jpg depth.png -o out.png --model bicubic --device tpu", "tpu"),
        ("photo.jpg depth.png -o out.png --calibration depth.png", "calibration"),
        ("photo.jpg depth.png -o out.png --fill some", "--fill"),
        ("photo.jpg depth.png", "--output"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(refusal, files, arguments, cause):
    before = {path: path.read_bytes() for path in files.iterdir()}
    assert cause in refusal("upsample", *arguments.split())
    assert {path: path.read_bytes() for path in files.iterdir()} == before


def test_align_writes_a_calibration_that_upsample_takes(cli, refusal, files, scene):
    for number in range(3):
        photo = drifted(scene.photo, Correction(12 / 384, 0.03))
        save(files / "scan" / f"frame-{number}.jpg", photo, quality=95)
        save(files / "scan" / f"frame-{number}.depth.png", millimetres(scene.coarse(2)))
    printed = cli("align", "scan/*.jpg", "scan/*.png", "-o", "rig.json", "--picture", "edges.png")
    assert printed.startswith("corrected by") and (files / "edges.png").exists()
    correction = json.loads((files / "rig.json").read_text())["correction"]
    assert correction["shift"] == pytest.approx([12 / 384, 0], abs=0.5 / 384)
    pair = "scan/frame-0.jpg", "scan/frame-0.depth.png"
    assert "left alone" in cli("upsample", *pair, "--calibration", "rig.json", "-o", "out.png")
    save(files / "dark.png", scene.photo * 0)
    assert "cannot be matched" in refusal("align", "dark.png", "depth.png")


def test_models_lists_the_cards(cli):
    names = {card["name"] for card in json.loads(cli("models", "--json"))}
    assert {"lift", "lift-bicubic", "c2pd", "c2pd-lite", "momnet", "momnet-t", "bicubic"} <= names
    assert "NYU" in cli("models")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [("--help", {"numpy", "onnxruntime"}), ("upsample photo.jpg depth.png -o out.png", {"torch"})],
)
def test_what_is_not_imported(files, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "depthlift", *arguments.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "cyclopts" in imported and not unwanted & imported


def test_a_point_cloud_and_the_other_layers(cli, refusal, files):
    depth = np.full((36, 48), 3000, np.uint16)
    depth[10:26, 12:30], depth[2, 2] = 1000, 0
    save(files / "box.png", depth)
    photo = np.dstack([depth // 15, 255 - depth // 15, depth * 0]).repeat(8, 0).repeat(8, 1)
    save(files / "paint.png", photo.astype(np.uint8))
    (files / "k.txt").write_text("300 0 191.5\n0 300 143.5\n0 0 1")
    assert "--calibration" in refusal("upsample", "paint.png", "box.png", "-o", "box.ply")
    layers = "--save-confidence", "sure.npy", "--save-filled", "filled.png"
    cli("upsample", "paint.png", "box.png", "-o", "box.ply", "--calibration", "k.txt", *layers)

    with (files / "box.ply").open("rb") as file:
        cloud = trimesh.exchange.ply.load_ply(file)
    near = cloud["vertices"][:, 2] < 2
    assert len(near) > 0.95 * 384 * 288
    assert np.abs(cloud["vertices"][:, 2] - np.where(near, 1, 3)).max() < 0.15
    assert np.ptp(cloud["vertices"][near, 0]) == pytest.approx(18 * 8 / 300, abs=0.02)
    assert np.median(cloud["vertex_normals"][:, 2]) < -0.99
    assert np.median(cloud["vertex_colors"][near, 0]) == 1000 // 15
    assert (read_map(files / "filled.png") == 255).sum() == 64
    assert 0.5 < np.load(files / "sure.npy").mean() <= 1
