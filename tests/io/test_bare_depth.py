"""Depth as raw bytes, as text, and in layers."""

import numpy as np
import OpenEXR
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthlift import read_frame, upsample
from depthlift.core.errors import InputError
from depthlift.core.resample import resize_nearest
from tests.helpers import millimetres, save


@pytest.fixture(scope="module")
def metres(scene):
    return resize_nearest(scene.truth, (64, 48)).round(3)


@given(st.sampled_from([(256, 192), (160, 90), (192, 256), (100, 100), (212, 120)]), st.booleans())
def test_raw_bytes_show_their_own_shape_and_type(scene, tmp_path_factory, size, floats):
    depth = resize_nearest(scene.truth / scene.truth.max() * 5, size)
    depth = depth if floats else millimetres(depth)
    path = save(tmp_path_factory.mktemp("raw") / "depth.bin", depth)
    assert np.array_equal(read_frame(resize_nearest(scene.photo, size), path).depth, depth)


def test_where_they_do_not_the_option_is_named(scene, tmp_path):
    noise = np.random.default_rng(0).integers(500, 5000, (30, 60), np.uint16)
    path, photo = save(tmp_path / "depth.bin", noise), scene.photo[:30, :60]
    with pytest.raises(InputError, match="depth_shape"):
        read_frame(photo, path)
    assert np.array_equal(read_frame(photo, path, depth_shape=(60, 30)).depth, noise)


def test_colmaps_header(scene, metres, tmp_path):
    (tmp_path / "a.jpg.geometric.bin").write_bytes(b"64&48&1&" + metres.tobytes())
    assert np.array_equal(read_frame(scene.photo, tmp_path / "a.jpg.geometric.bin").depth, metres)


def test_the_realsense_viewers_csv_gives_size_and_intrinsics(scene, metres, tmp_path):
    millimetres(metres).tofile(tmp_path / "s_Depth.raw")
    facts = "Resolution x,64\nResolution y,48\nFx,50\nFy,51\nPPx,31\nPPy,23\nDistorsion,None\n"
    (tmp_path / "s_Depth_metadata.csv").write_text(f"Frame Info: \nType,Depth\n{facts}")
    frame = read_frame(scene.photo, tmp_path / "s_Depth.raw")
    assert np.array_equal(frame.depth, millimetres(metres)) and frame.calibration.depth.fy == 51


@given(st.sampled_from([",", ";", "\t", " ", ", "]), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_a_table_as_any_program_saves_it(scene, metres, tmp_path_factory, mark, newline, commas):
    text = newline.join(mark.join(map(str, row)) for row in metres)
    text = text.replace(".", ",") if commas and mark in ";\t" else text
    path = tmp_path_factory.mktemp("table") / "depth.csv"
    path.write_bytes(text.encode("utf-8-sig"))
    assert np.array_equal(read_frame(scene.photo, path).depth, metres)


@given(st.sampled_from([".bin", ".csv", ".ply", ".pcd"]), st.binary(max_size=200))
def test_any_bytes_give_depth_or_a_clear_error(scene, tmp_path_factory, suffix, data):
    path = tmp_path_factory.mktemp("junk") / f"depth{suffix}"
    path.write_bytes(data)
    try:
        assert np.isfinite(
            read_frame(
                scene.photo, path, calibration=[[300, 0, 192], [0, 300, 144], [0, 0, 1]]
            ).depth
        ).all()
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize("suffix", [".bin", ".csv", ".ply"])
def test_a_file_past_its_limit_is_not_read(scene, tmp_path, suffix):
    with (tmp_path / f"depth{suffix}").open("wb") as file:
        file.truncate(600_000_000)
    with pytest.raises(InputError, match="limit"):
        read_frame(scene.photo, tmp_path / f"depth{suffix}")


def test_the_depth_among_a_renderers_layers(scene, metres, tmp_path):
    def layers(*names):
        channels = {name: metres * (1 + index) for index, name in enumerate(names)}
        OpenEXR.File({"type": OpenEXR.scanlineimage}, channels).write(str(tmp_path / "a.exr"))
        return tmp_path / "a.exr"

    found = read_frame(scene.photo, layers("View.Depth.Z", "View.Combined.R", "View.Normal.Z"))
    assert np.array_equal(found.depth, metres)
    with pytest.raises(InputError, match="depth_channel"):
        read_frame(scene.photo, layers("Front.Depth.Z", "Back.Depth.Z"))
    chosen = read_frame(scene.photo, tmp_path / "a.exr", depth_channel="Back.Depth.Z")
    assert np.array_equal(chosen.depth, 2 * metres)


def test_a_photo_as_an_array_and_a_nearly_grey_jpeg(scene, tmp_path):
    tinted = np.full((48, 64, 3), (190, 192, 189), np.uint8)
    frame = read_frame(save(tmp_path / "rgb.npy", scene.photo), save(tmp_path / "d.jpg", tinted))
    assert np.array_equal(frame.photo, scene.photo) and frame.depth == pytest.approx(191, abs=1)


def test_depth_larger_than_the_photo_and_a_unit_as_a_fraction(scene):
    levels = np.rint(scene.truth * 256).astype(np.uint16)
    result = upsample(scene.photo[::2, ::2], levels, depth_unit="1/256", model="bicubic")
    assert result.depth.shape == (144, 192) and result.unit.stated == 1 / 256
    assert np.median(result.depth) == pytest.approx(np.median(levels), rel=0.01)


def test_square_zones_span_the_photos_middle(scene):
    result = upsample(scene.photo, np.full((8, 8), 1000, np.uint16), fit="centre", model="bicubic")
    assert np.flatnonzero(result.valid[0])[[0, -1]].tolist() == [48, 335]


def test_a_spreadsheets_error_is_a_hole_and_no_comment(tmp_path):
    (tmp_path / "depth.csv").write_text("# metres\n#N/A,1.5,2.5\n1.25,#DIV/0!,2\n")
    frame = read_frame(np.zeros((4, 6), np.uint8), tmp_path / "depth.csv")
    assert frame.depth.tolist() == [[0, 1.5, 2.5], [1.25, 0, 2]]
