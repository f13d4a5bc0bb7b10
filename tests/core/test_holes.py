import numpy as np

from depthlift.core.holes import fill_from_nearest, large_holes, measured


def test_what_counts_as_a_reading():
    assert measured(np.array([1, 0, -1, np.nan, np.inf])).tolist() == [True] + [False] * 4


def test_holes_take_the_nearest_reading():
    depth = np.array([[1, 0, 0, 0, 0, 5]], np.float32)
    assert fill_from_nearest(depth, depth > 0).tolist() == [[1, 1, 1, 5, 5, 5]]


def test_a_large_hole_is_large_to_its_rim():
    valid = np.ones((60, 80), bool)
    valid[5:8, 5:70] = valid[20:40, 20:40] = False
    expected = np.zeros_like(valid)
    expected[20:40, 20:40] = True
    assert np.array_equal(large_holes(valid), expected)
