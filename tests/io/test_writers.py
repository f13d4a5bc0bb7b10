import numpy as np
import pytest

from depthlift.core.errors import DepthliftError, OutputError
from depthlift.core.units import Unit
from depthlift.io.atomic import atomic_write
from depthlift.io.maps import read_map
from depthlift.io.writers import write_depth


def written(path, values, unit):
    depth = np.array([values], np.float32)
    write_depth(path, depth, depth != 0, unit)
    return read_map(path)[0]


@pytest.mark.parametrize("suffix", [".tiff", ".exr", ".pfm", ".npy", ".NPY"])
def test_float_formats_keep_every_value(tmp_path, suffix):
    assert written(tmp_path / f"out{suffix}", [0, 1500.25], Unit(bits=16)).tolist() == [0, 1500.25]


@pytest.mark.parametrize(
    ("values", "unit", "expected", "dtype"),
    [
        ([0, 1500.4], Unit(bits=16), [0, 1500], np.uint16),
        ([0.2, 255.9], Unit(bits=8), [1, 255], np.uint8),
        ([0, 1.5004], Unit(), [0, 1500], np.uint16),
        ([0, 150.04], Unit(stated=0.01), [0, 1500], np.uint16),
    ],
)
def test_png(tmp_path, values, unit, expected, dtype):
    levels = written(tmp_path / "out.png", values, unit)
    assert (levels.tolist(), levels.dtype) == (expected, dtype)


@pytest.mark.parametrize(
    ("values", "unit", "cause"),
    [
        ([2, 2, 70], Unit(), "to 70000"),
        ([2, 2, 0.0001], Unit(), "from 0"),
        ([2, 2, -1], Unit(bits=16), "from -1"),
        ([1500, 1600], Unit(), "depth_unit"),
        ([20.5, 30.5], Unit("disparity"), "disparity"),
    ],
)
def test_a_png_never_loses_depth_silently(tmp_path, values, unit, cause):
    with pytest.raises(DepthliftError, match=cause):
        written(tmp_path / "out.png", values, unit)
    assert not any(tmp_path.iterdir())


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "out.png"
    path.write_text("old")
    with pytest.raises(OutputError, match="No space"), atomic_write(path) as partial:
        partial.write_text("half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
