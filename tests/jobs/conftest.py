import pytest

from tests.jobs import exports


@pytest.fixture
def scan(tmp_path):
    return exports.scanner3d(tmp_path / "scan")
