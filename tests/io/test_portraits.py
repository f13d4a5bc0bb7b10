from base64 import b64encode

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthlift import read_frame
from depthlift.core.errors import InputError
from depthlift.io.portraits import EXTENDED_XMP, XMP
from tests.helpers import QUICK

LEVELS = np.tile(np.arange(0, 256, 8, np.uint8), (24, 1))


def gdepth(format, piece=200):
    """The depth goes into extensions, which are stored last first."""
    facts = f'<x GDepth:Format="{format}" GDepth:Near="0.5" GDepth:Far="4" GDepth:Units="m"/>'
    data = b"<GDepth:Data>%s</GDepth:Data>" % b64encode(cv2.imencode(".png", LEVELS)[1])
    segments = [XMP + facts.encode()] + [
        EXTENDED_XMP + b"0" * 32 + len(data).to_bytes(4) + at.to_bytes(4) + data[at : at + piece]
        for at in reversed(range(0, len(data), piece))
    ]
    jpeg = cv2.imencode(".jpg", np.full((48, 64, 3), 99, np.uint8))[1].tobytes()
    return (
        jpeg[:2] + b"".join(b"\xff\xe1" + (len(s) + 2).to_bytes(2) + s for s in segments) + jpeg[2:]
    )


@pytest.mark.parametrize(
    ("format", "metres"),
    [("RangeLinear", 0.5 + 3.5 * (LEVELS / 255)), ("RangeInverse", 2 / (4 - 3.5 * (LEVELS / 255)))],
)
def test_gdepth_is_read_by_its_own_range(cli, tmp_path, format, metres):
    (tmp_path / "lens.jpg").write_bytes(gdepth(format, piece=50))
    assert read_frame(tmp_path / "lens.jpg").depth == pytest.approx(metres, rel=1e-5)
    assert "64x48" in cli("upsample", tmp_path / "lens.jpg", "-o", tmp_path / "out.png", *QUICK)


@given(st.integers(0, 600), st.binary(min_size=1, max_size=4))
def test_a_garbled_portrait_gives_depth_or_a_clear_error(tmp_path_factory, start, junk):
    data, path = gdepth("RangeInverse"), tmp_path_factory.mktemp("junk") / "lens.jpg"
    path.write_bytes(data[:start] + junk + data[start + len(junk) :])
    try:
        assert np.isfinite(read_frame(path).depth).all()
    except InputError as error:
        assert "lens.jpg" in str(error) or "depth map" in str(error)


def test_an_iphones_portrait(public_data):
    frame = read_frame(public_data / "cases" / "portrait-heic" / "portrait.heic")
    assert frame.valid.all() and frame.unit.stated == 1
    assert np.percentile(frame.depth, [0, 50, 100]) == pytest.approx(
        [0.228, 0.576, 0.668], abs=1e-3
    )
