import os
from pathlib import Path

import hypothesis
import pytest
import torch

import depthlift
from depthlift.cli.app import main
from depthlift.synthetic.arrays import scene_arrays
from tests.helpers import Scene

# The tests run in two processes, whose threads would wait on each other.
torch.set_num_threads(1)
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def scene():
    return Scene(*scene_arrays(1, (384, 288)))


@pytest.fixture(scope="session")
def lift():
    return depthlift.load()


@pytest.fixture(scope="session")
def public_data():
    """The public sets, which the project may not carry."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("DEPTHLIFT_DATA", default))
    if not folder.is_dir():
        pytest.skip("set DEPTHLIFT_DATA to the folder of public data")
    return folder


@pytest.fixture
def cli(capfd):
    """Runs the command, and returns what it printed."""

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        output = capfd.readouterr()
        assert code == 0, output.err
        return output.out

    return run


@pytest.fixture
def refusal(capfd):
    """Runs a command that must fail with one line, and returns that line."""

    def run(*arguments):
        assert main([str(argument) for argument in arguments]) != 0
        (line,) = capfd.readouterr().err.splitlines()
        return line

    return run
