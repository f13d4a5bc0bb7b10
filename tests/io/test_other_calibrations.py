"""One camera, as each tool writes it."""

import json

import cv2
import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from depthlift import Camera
from depthlift.core.errors import InputError
from depthlift.io.calibrations.files import read_calibration

SIZE, NUMBERS = (640, 480), (461.0, 462.0, 324.0, 241.0)
K = [461.0, 0, 324, 0, 462, 241, 0, 0, 1]
FOUR, FIVE = [0.1, -0.2, 0.01, 0.02], [0.1, -0.2, 0.01, 0.02, 0.3]
PLAIN, BENT = Camera(*SIZE, *NUMBERS), Camera(*SIZE, *NUMBERS, tuple(FIVE))
FISHEYE = Camera(*SIZE, *NUMBERS, tuple(FOUR), fisheye=True)
FLAT = {"width": 640, "height": 480, "fx": 461, "fy": 462}
REALSENSE = FLAT | {"ppx": 324, "ppy": 241}
INFO = {"header": {"frame_id": "camera"}, "width": 640, "height": 480}
KALIBR = {"camera_model": "pinhole", "intrinsics": list(NUMBERS), "resolution": list(SIZE)}


def echo(**facts):
    return f"{yaml.dump(INFO | facts)}---\n" * 2


FILES = [
    (
        "open3d.json",
        json.dumps(
            {"width": 640, "height": 480, "intrinsic_matrix": [461, 0, 0, 0, 462, 0, 324, 241, 1]}
        ),
        PLAIN,
    ),
    ("scannet.txt", "461 0 324 0\n0 462 241 0\n0 0 1 0\n0 0 0 1\n", PLAIN),
    ("kitti.txt", "P0: 1 0 1 0 0 1 1 0 0 0 1 0\nP2: 461 0 324 0 0 462 241 0 0 0 1 0\n", PLAIN),
    ("ros1.yaml", echo(distortion_model="plumb_bob", K=K, D=FIVE), BENT),
    ("ros2.txt", echo(distortion_model="equidistant", k=K, d=FOUR), FISHEYE),
    (
        "kalibr.yaml",
        yaml.dump(
            {"cam0": KALIBR | {"distortion_model": "equidistant", "distortion_coeffs": FOUR}}
        ),
        FISHEYE,
    ),
    ("realsense.json", json.dumps(REALSENSE | {"model": 2, "coeffs": FIVE}), BENT),
    ("t265.json", json.dumps(REALSENSE | {"model": 5, "coeffs": [*FOUR, 0]}), FISHEYE),
    ("opencv.json", json.dumps({"mtx": np.reshape(K, (3, 3)).tolist(), "dist": [FIVE]}), BENT),
    (
        "flat.yaml",
        yaml.dump(
            FLAT
            | dict(zip(("cx", "cy", "k1", "k2", "p1", "p2", "k3"), [324, 241, *FIVE], strict=True))
        ),
        BENT,
    ),
]


@pytest.mark.parametrize(("name", "text", "expected"), FILES, ids=[file[0] for file in FILES])
def test_each_tools_file_gives_the_same_rays(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text)
    found, corner = (
        read_calibration(tmp_path / name, SIZE, SIZE)[0].photo,
        np.array([[0.6 + 0.45j]]),
    )
    assert found.size == SIZE and found.project(corner) == pytest.approx(expected.project(corner))


def test_a_fisheye_projects_as_opencvs_does():
    point = np.array([[[0.9, -0.5, 1.0]]])
    pixel = cv2.fisheye.projectPoints(
        point, np.zeros(3), np.zeros(3), PLAIN.matrix, np.array(FOUR)
    )[0]
    found = FISHEYE.project(np.array([[0.9 - 0.5j]]))
    assert found == pytest.approx(complex(*pixel.ravel()), abs=1e-3)
    assert FISHEYE.rays(found) == pytest.approx(0.9 - 0.5j, abs=1e-4)


def test_an_unknown_lens_is_refused(tmp_path):
    (tmp_path / "c.json").write_text(json.dumps(REALSENSE | {"model": 3, "coeffs": FIVE}))
    with pytest.raises(InputError, match="ftheta is not supported"):
        read_calibration(tmp_path / "c.json", SIZE, SIZE)


def test_kinect2s_folder(tmp_path):
    camera = {"cameraMatrix": PLAIN.matrix, "distortionCoefficients": np.array([FIVE])}
    pose = {"rotation": np.eye(3), "translation": np.array([[-0.052], [0], [0]])}
    for name, entries in {"color": camera, "ir": camera, "pose": pose}.items():
        file = cv2.FileStorage(str(tmp_path / f"calib_{name}.yaml"), cv2.FILE_STORAGE_WRITE)
        for key, value in entries.items():
            file.write(key, value)
        file.release()
    found, _ = read_calibration(tmp_path, SIZE, SIZE)
    assert found.photo == found.depth == BENT and found.translation == (-0.052, 0, 0)


@given(
    st.sampled_from(FILES), st.floats(0, 1), st.text("-.:[,x0 \n", max_size=3), st.integers(0, 9)
)
def test_a_garbled_file_gives_a_camera_or_a_clear_error(tmp_path_factory, file, place, junk, cut):
    name, text, _ = file
    start, path = int(place * len(text)), tmp_path_factory.mktemp("junk") / name
    path.write_text(text[:start] + junk + text[start + cut :])
    try:
        assert read_calibration(path, SIZE, SIZE)[0].photo.fx > 0
    except InputError as error:
        assert name in str(error)
