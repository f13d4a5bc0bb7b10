import json

import numpy as np
import pytest

from depthlift.datasets.layouts import open_dataset
from depthlift.evaluation.metrics import score
from depthlift.evaluation.protocol import Protocol, make_case
from tests.helpers import save

BICUBIC = {
    "middlebury": (2.298, 3.996, 6.345, 9.562),
    "lu": (2.470, 4.636, 7.522, 11.468),
    "rgbdd": (1.920, 3.206, 5.142, 7.863),
    "nyu": (4.255, 7.100, 11.213, 16.841),
}


@pytest.fixture
def folder(tmp_path, scene):
    for number, flip in enumerate((1, -1)):
        save(tmp_path / "set" / "rgb" / f"{number}.png", scene.photo[:280, ::flip])
        save(tmp_path / "set" / "depth" / f"{number}.npy", scene.truth[:280, ::flip])
    return tmp_path / "set"


def test_metrics_on_a_step():
    truth = np.repeat([[1.0, 2.0]], 16, 1).repeat(32, 0)
    prediction = truth.copy()
    prediction[:, 15], prediction[:, 16], prediction[:3] = 1.5, 1, 99
    found = score(prediction, truth, truth > 0, factor=100)
    assert found == pytest.approx((100 * (1.25 / 20) ** 0.5, 7.5, 100 * (1.25 / 8) ** 0.5, 1 / 20))


def test_pixels_without_truth_are_not_scored():
    truth, known = np.ones((20, 20)), np.arange(400).reshape(20, 20) % 2 == 0
    assert score(np.where(known, 1.0, 9.0), truth, known).rmse == 0


def test_the_protocol_crops_shrinks_and_draws_from_its_seed(folder):
    dataset = open_dataset(folder)
    clean = make_case(dataset, "0", Protocol(8))
    assert (clean.truth.shape, clean.depth.shape) == ((272, 384), (34, 48))
    first, again, other = (
        make_case(dataset, "0", Protocol(8, drift="full", noise=0.1, seed=s)) for s in (0, 0, 1)
    )
    assert np.array_equal(first.photo, again.photo) and np.array_equal(first.depth, again.depth)
    assert not np.array_equal(first.photo, other.photo)
    assert np.std(first.depth - clean.depth) == pytest.approx(0.1 * np.ptp(clean.truth), rel=0.1)


def test_the_photo_helps_even_when_it_has_drifted(cli, folder):
    own, moved, grey = (
        json.loads(cli("evaluate", folder, "--json", *options))["rmse"]
        for options in ([], ["--drift", "small"], ["--photo", "grey"])
    )
    assert max(own, moved) < 0.95 * grey


def test_predictions_of_another_method(cli, refusal, folder, tmp_path):
    for number in (0, 1):
        truth = np.load(folder / "depth" / f"{number}.npy")
        save(tmp_path / "theirs" / f"result_{number}.tiff", truth + np.float32(0.25))
    arguments = "evaluate", folder, "--predictions", tmp_path / "theirs"
    assert json.loads(cli(*arguments, "--json"))["rmse"] == pytest.approx(0.25)
    assert "0.250" in cli(*arguments)
    save(tmp_path / "theirs" / "result_1.tiff", truth * 1000)
    assert "ground truth's unit" in refusal(*arguments)


@pytest.mark.parametrize(
    ("name", "scale", "expected"),
    [
        (name, scale, expected)
        for name, row in BICUBIC.items()
        for scale, expected in zip((4, 8, 16, 32), row, strict=True)
    ],
)
def test_bicubic_gives_the_reference_figures(cli, public_data, name, scale, expected):
    arguments = public_data / "test" / name, "--scale", scale, "--model", "bicubic", "--json"
    found = json.loads(cli("evaluate", *arguments))
    assert found["rmse"] == pytest.approx(expected, abs=0.002)
    assert "C2PD" in [paper["method"] for paper in found["published"]]


def test_real_coarse_depth(cli, public_data):
    bicubic, lift = (
        json.loads(cli("evaluate", public_data / "test" / "rgbdd-real", "--json", *options))
        for options in (["--model", "bicubic"], [])
    )
    each = [image["rmse"] for image in bicubic["images"].values()]
    assert each == pytest.approx([3.67, 4.86, 14.67], abs=0.005)
    assert lift["method"] == "lift" and lift["rmse"] < 0.9 * bicubic["rmse"]


def test_the_field_set_is_scored_beside_the_classical_fills(cli, tmp_path):
    """Half of the scene is a hole, whose truth is a quarter further than all the readings."""
    truth = np.repeat(np.uint16([[1000, 1250]]), 16, 1).repeat(24, 0)
    save(tmp_path / "a" / "photo.jpg", np.zeros((24, 32, 3), np.uint8))
    save(tmp_path / "a" / "truth.png", truth)
    for name in "holes", "stereo":
        save(tmp_path / "a" / f"{name}.png", truth * (truth == 1000))
    lines = cli("evaluate", tmp_path, "--model", "bicubic", "--json").splitlines()
    found = {row["method"]: row["inputs"] for row in map(json.loads, lines)}
    assert list(found) == ["nearest reading", "triangulation", "global smoother", "bicubic"]
    for scores in found.values():
        assert (scores["holes"]["error"], scores["stereo"]["error"]) == pytest.approx(
            (0.2, 0.1), 1e-4
        )
        assert (scores["stereo"]["wrong"], scores["holes"]["of_best_fill"]) == pytest.approx(
            (0.5, 1), 1e-4
        )
