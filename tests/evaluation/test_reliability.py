import json

import numpy as np
import pytest

from depthlift.evaluation import reliability


def test_calibration_error_is_the_gap_to_the_share_that_is_right():
    random = np.random.default_rng(0)
    chance = random.uniform(0.2, 0.8, 100_000)
    error = np.where(random.random(len(chance)) < chance, 0.001, 0.1)
    assert reliability.calibration_error(chance, error) < 0.01
    assert reliability.calibration_error(chance + 0.2, error) == pytest.approx(0.2, abs=0.01)


def test_sparsification_error_of_the_best_and_of_a_blind_ranking():
    error, blind = np.random.default_rng(0).random((2, 100_000))
    assert reliability.sparsification_error(error, error) == 0
    assert reliability.sparsification_error(blind, error) == pytest.approx(0.25, abs=0.01)


def test_a_bias_is_a_shift_and_denoising_is_not():
    plane = np.full((120, 120), 2, np.float32)
    noisy = plane * np.random.default_rng(0).normal(1, 0.004, plane.shape).astype(np.float32)
    assert reliability.surface_shift(plane, noisy, plane > 0) < 0.0003
    assert reliability.surface_shift(1.01 * plane, noisy, plane > 0) == pytest.approx(0.01, 0.05)


def test_flicker_and_roughness():
    plane = 1 / (0.5 + np.indices((40, 60)).sum(0) / 500)
    assert reliability.flicker([0.99 * plane, 1.01 * plane]) == pytest.approx(0.02)
    ripple = 0.003 * (-1) ** np.indices(plane.shape).sum(0)
    assert reliability.roughness(plane + ripple) == pytest.approx(0.003, rel=0.01)


def test_the_simulated_suite(cli, refusal):
    models = "--model", "bicubic", "--model", "lift-fast"
    lines = cli("evaluate", "simulated", *models, "--limit", 4, "--json").splitlines()
    baseline, fast = (list(json.loads(line)["sensors"].values()) for line in lines)
    assert [sensor["rmse"] for sensor in baseline] == [1] * 6
    assert np.mean([sensor["rmse"] for sensor in fast]) < 0.85
    assert "takes only" in refusal("evaluate", "simulated", "--scale", 4)
