import pytest
import torch

from depthlift.nets.operators import resize
from depthlift.synthetic import faults
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.sensors import TRAINING_SHARES, stereo
from depthlift.synthetic.suite import SUITE

SENSORS = [sensor for sensor, _ in SUITE.values()]


@pytest.mark.parametrize("sensor", SENSORS)
@pytest.mark.parametrize("side", [12, 36, 96])
def test_sensors_keep_the_metres(sensor, side):
    truth = torch.linspace(2, 3, 96).expand(48, 1, 96, 96)
    reading = sensor(Randomness(0, 48), truth, side)
    assert reading.isfinite().all() and (reading > 0).float().mean((1, 2, 3)).min() >= 0.3
    assert (reading / resize(truth, (side, side)))[reading > 0].mean() == pytest.approx(
        1, abs=0.004
    )


@pytest.mark.parametrize("sensor", SENSORS)
def test_sensors_stay_on_their_device(sensor):
    truth = 1 + torch.rand(2, 1, 64, 64)
    with torch.device("meta"):
        assert sensor(Randomness(0, 2, "cpu"), truth, 8).device.type == "cpu"


def test_only_some_readings_have_holes():
    holes = (stereo(Randomness(0, 64), torch.full((64, 1, 64, 64), 2.0), 32) == 0).sum((1, 2, 3))
    assert (holes == 0).sum() > 10 and (holes > 20).sum() > 10


def test_fattening_moves_a_step_by_whole_pixels_and_leaves_slopes():
    depth = (torch.linspace(2, 2.1, 32) + (torch.arange(32) >= 16)).expand(2, 1, 8, 32)
    moved = faults.fatten(depth, torch.tensor([3.0, -2.0]).view(2, 1, 1, 1))
    assert (moved < 2.5).sum(-1)[:, 0, 0].tolist() == [19, 14]
    assert torch.equal(moved[..., :12], depth[..., :12])


def test_the_suite_has_a_sensor_that_training_never_sees():
    assert set(SENSORS) > set(TRAINING_SHARES)
