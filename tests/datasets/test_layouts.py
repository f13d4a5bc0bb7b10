import h5py
import numpy as np
import pytest

from depthlift.core.errors import InputError
from depthlift.datasets.layouts import open_dataset
from tests.helpers import save


def photo(level):
    return np.full((6, 8, 3), level, np.uint8)


def depth(value, dtype=np.uint16):
    return np.full((6, 8), value, dtype)


def contents(dataset):
    """Each pair's photo level, and its depth in the unit of its scores."""
    pairs = (read() for read in dataset.pairs.values())
    return [(p.photo[0, 0, 0], round(float(p.truth[3, 4]) * dataset.score_factor)) for p in pairs]


def test_a_users_folders_pair_by_name_or_number(tmp_path):
    for number in (9, 10):
        save(tmp_path / "RGB" / f"photo_{number:03}.png", photo(number))
        save(tmp_path / "depth" / f"{number}.npy", depth(100 * number))
        save(tmp_path / "coarse" / f"{number}.png", depth(7)[::2, ::2])
    (tmp_path / "RGB" / "._photo_009.png").touch()
    dataset = open_dataset(tmp_path)
    assert contents(dataset) == [(9, 900), (10, 1000)]
    assert dataset.has_coarse and dataset.pairs["9"]().coarse.shape == (3, 4)
    assert contents(open_dataset(tmp_path, gap=1)) == [(10, 900)]
    save(tmp_path / "depth" / "11.npy", depth(1))
    with pytest.raises(InputError, match="pairs with 11"):
        open_dataset(tmp_path)


def test_the_official_nyu_file(tmp_path):
    with h5py.File(tmp_path / "nyu_depth_v2_labeled.mat", "w", userblock_size=512) as file:
        file["images"] = np.broadcast_to(photo(5).T, (1002, 3, 8, 6))
        file["depths"] = np.arange(1, 1003, dtype=np.float32)[:, None, None] * depth(1, "f4").T
    test, train = (open_dataset(tmp_path / "nyu_depth_v2_labeled.mat", t) for t in (False, True))
    assert contents(test) == [(5, 100100), (5, 100200)]
    assert len(train.pairs) == 1000 and train.pairs["00000"]().photo.shape == (6, 8, 3)
    assert len(train.sample(10).pairs) == 10


def test_quantised_nyu(tmp_path):
    save(tmp_path / "rgb" / "00007.png", photo(5))
    save(tmp_path / "depth" / "00007.png", depth(127, np.uint8))
    (tmp_path / "max_depth_m.csv").write_text("index,max_depth_m\n7,4.0\n")
    dataset = open_dataset(tmp_path)
    assert contents(dataset) == [(5, 200)] and "8-bit" in dataset.caveat


def test_rgbdd(tmp_path):
    for split, value in (("train", 1000), ("test", 2000)):
        folder = tmp_path / "plants" / f"plants_{split}" / "2020"
        save(folder / "2020_RGB.jpg", photo(5))
        save(folder / "2020_HR_gt.png", depth(value))
        save(folder / "2020_LR_fill_depth.png", depth(value)[::2, ::2])
    assert [contents(open_dataset(tmp_path, t)) for t in (True, False)] == [[(5, 100)], [(5, 200)]]


def test_stereo(tmp_path):
    save(tmp_path / "a" / "im0.png", photo(1))
    save(tmp_path / "a" / "im1.png", photo(2))
    save(tmp_path / "a" / "disp0GT.pfm", depth(30, np.float32))
    assert [contents(open_dataset(tmp_path, gap=gap)) for gap in (0, 1)] == [[(1, 30)], [(2, 30)]]


def test_hypersim_is_split_by_scene_and_turned_from_range_to_depth(tmp_path):
    """Its cameras are 90 degrees wide, and shifted up by half their height."""
    x, y = np.meshgrid((np.arange(8) - 3.5) / 4, 0.75 - (np.arange(6) - 2.5) / 4)
    ranges = 2 * np.sqrt(1 + x * x + y * y)
    for scene, frame in np.ndindex(20, 2):
        images = tmp_path / f"ai_001_{scene:03}" / "images"
        save(images / "scene_cam_00_final_preview" / f"frame.{frame:04}.tonemap.jpg", photo(frame))
        (geometry := images / "scene_cam_00_geometry_hdf5").mkdir(exist_ok=True)
        with h5py.File(geometry / f"frame.{frame:04}.depth_meters.hdf5", "w") as file:
            file["dataset"] = ranges
    with pytest.raises(InputError, match="copy metadata_camera_parameters"):
        open_dataset(tmp_path)
    head = ",".join(f"M_cam_from_uv_{row}{column}" for row, column in np.ndindex(3, 3))
    rows = (f"ai_001_{scene:03},1,0,0,0,0.75,0.75,0,0,-1" for scene in range(20))
    (tmp_path / "metadata_camera_parameters.csv").write_text(
        "\n".join([f"scene_name,{head}", *rows])
    )
    train, test = (open_dataset(tmp_path, training, gap=1) for training in (True, False))
    assert len(train.pairs | test.pairs) == len(train.pairs) + len(test.pairs) == 20
    pair = next(iter(test.pairs.values()))()
    assert pair.photo[0, 0, 0] == 1
    np.testing.assert_allclose(pair.truth, 2, rtol=1e-5)


def test_diml_and_dydtof_take_second_views_within_a_sequence(tmp_path):
    for scene, frame in np.ndindex(2, 2):
        level, diml = 10 * scene + frame, tmp_path / "diml" / f"0{scene}. Cafe"
        save(diml / "color" / f"in_{frame}_c.png", photo(level))
        save(diml / "depth_filled" / f"in_{frame}_depth_filled.png", depth(1000 + 1000 * frame))
        dydtof = tmp_path / "dydtof" / "room" / f"walk{scene}"
        save(dydtof / "ColorImage" / f"walk.000{frame}.jpeg", photo(level))
        save(dydtof / "DepthMap" / f"walk.000{frame}.npy", depth(1 + frame, np.float32))
    for name in ("diml", "dydtof"):
        assert contents(open_dataset(tmp_path / name, gap=1)) == [(1, 100), (11, 100)]
