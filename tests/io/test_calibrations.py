import json

import cv2
import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthlift.core.camera import Calibration, Camera
from depthlift.core.correction import Correction
from depthlift.core.errors import InputError
from depthlift.io.calibrations import files
from depthlift.io.calibrations.files import write_calibration

SIZES = (1280, 720), (640, 576)
ROTATION = cv2.Rodrigues(np.array([0.1, 0.02, -0.03]))[0]
EXPECTED = Calibration(
    photo=Camera(1280, 720, 640, 648, 639.5, 359.5, (0.1, 0.2, 0.01, 0.02, 0.3, 0, 0, 0)),
    depth=Camera(640, 576, 512, 512, 319.5, 331.5, (0.1, 0.2, 0.01, 0.02, 0.3, 0, 0, 0)),
    rotation=tuple(map(tuple, ROTATION.tolist())),
    translation=(-0.032, 0.002, 0.004),
)


def matrix(camera):
    return [[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]]


def realsense_camera(camera):
    fields = {name: getattr(camera, name) for name in ("width", "height", "fx", "fy")}
    return fields | {"ppx": camera.cx, "ppy": camera.cy, "coeffs": camera.distortion}


def azure_camera(purpose, sensor, fy):
    return {
        "Purpose": f"CALIBRATION_CameraPurpose{purpose}",
        "Intrinsics": {"ModelParameters": [0.5, 0.5, 0.5, fy, 0.1, 0.2, 0.3, *[0] * 5, 0.02, 0.01]},
        "Rt": {"Rotation": ROTATION.ravel().tolist(), "Translation": EXPECTED.translation},
        "SensorWidth": sensor[0],
        "SensorHeight": sensor[1],
    }


OPENCV = {
    "K_color": matrix(EXPECTED.photo),
    "dist_color": EXPECTED.photo.distortion,
    "depthCameraMatrix": matrix(EXPECTED.depth),
    "depthDistCoeffs": EXPECTED.depth.distortion,
    "R": ROTATION.tolist(),
    "T": [-32, 2, 4],
}
REALSENSE = {
    "color_intrinsics": realsense_camera(EXPECTED.photo),
    "depth_intrinsics": realsense_camera(EXPECTED.depth),
    "extrinsics": {"rotation": ROTATION.T.ravel().tolist(), "translation": EXPECTED.translation},
}
AZURE_CAMERAS = (
    azure_camera("Depth", (1024, 1024), 0.5),
    azure_camera("PhotoVideo", (4096, 3072), 0.675),
)
AZURE = {"CalibrationInformation": {"Cameras": AZURE_CAMERAS}}


def read_calibration(path, *sizes):
    return files.fit_calibration(files.read_calibration(path, *sizes)[0], *sizes)


def read(folder, document, sizes=SIZES, encoding="utf-8"):
    (folder / "calibration.json").write_text(json.dumps(document), encoding)
    return read_calibration(folder / "calibration.json", *sizes)


def numbers(calibration):
    cameras = (msgspec.structs.astuple(camera) for camera in (calibration.photo, calibration.depth))
    return np.hstack([*map(np.hstack, cameras), *calibration.rotation, calibration.translation])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("document", [OPENCV, REALSENSE, AZURE])
def test_every_layout_gives_the_same_cameras(tmp_path, document, encoding):
    np.testing.assert_allclose(
        numbers(read(tmp_path, document, SIZES, encoding)), numbers(EXPECTED)
    )


@pytest.mark.parametrize("suffix", [".yml", ".xml", ".json"])
def test_files_written_by_opencv(tmp_path, suffix):
    path = tmp_path / f"stereo{suffix}"
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for name, values in OPENCV.items():
        storage.write(name, np.array(values, float))
    storage.release()
    np.testing.assert_allclose(numbers(read_calibration(path, *SIZES)), numbers(EXPECTED))


def test_our_own_file_round_trips(tmp_path):
    calibration = msgspec.structs.replace(
        EXPECTED, correction=Correction(0.01j, 0.02j, 0.03 - 0.1j)
    )
    write_calibration(tmp_path / "ours.json", calibration)
    assert read_calibration(tmp_path / "ours.json", *SIZES) == calibration


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("k.json", json.dumps({"camera_matrix": matrix(EXPECTED.photo)})),
        ("k.txt", "640 0 639.5\n0 648 359.5\n0 0 1\n"),
        ("k.csv", "640, 0, 639.5\r\n0, 648, 359.5\r\n0, 0, 1"),
        ("k.yaml", "xres: 1280 # width\nyres: 720\nfx: 640\nfy: 648\ncx: 639.5\ncy: 359.5\n"),
    ],
)
def test_intrinsics_alone(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    found = read_calibration(tmp_path / name, *SIZES)
    assert found == Calibration(photo=Camera(1280, 720, 640, 648, 639.5, 359.5))


def test_cameras_follow_a_resized_image(tmp_path):
    assert read(tmp_path, REALSENSE, ((640, 360), SIZES[1])).photo.fx == 320


@pytest.mark.parametrize(
    ("document", "sizes", "cause"),
    [
        (OPENCV | {"T": [3.2, 0, 0]}, SIZES, "m, cm or mm"),
        (OPENCV | {"R": np.ones((3, 3)).tolist()}, SIZES, "not a rotation"),
        (OPENCV | {"K2": matrix(EXPECTED.photo)}, SIZES, "told apart"),
        (OPENCV, ((640, 360), SIZES[1]), "principal point"),
        (REALSENSE, ((640, 480), SIZES[1]), "1280x720, not 640x480"),
        (AZURE, (SIZES[0], (640, 480)), "no depth mode"),
        ({"format": 2}, SIZES, "format"),
        ({"format": 1, "corection": {}}, SIZES, "corection"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, document, sizes, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, document, sizes)


@given(st.sampled_from([OPENCV, REALSENSE]), st.data())
def test_a_damaged_entry_is_never_a_crash(tmp_path_factory, document, data):
    key = data.draw(st.sampled_from(list(document)))
    junk = data.draw(st.recursive(st.none() | st.floats() | st.text(max_size=3), st.lists))
    try:
        found = read(tmp_path_factory.mktemp("junk"), document | {key: junk})
    except InputError as error:
        assert "calibration" in str(error)
    else:
        assert np.isfinite(numbers(found)).all()


def test_the_kinects_factory_file_matches_its_opencv_form(public_data):
    folder = public_data / "captures" / "azure-kinect"
    names = "calibration_from_mkv.json", "calibration_opencv.json"
    np.testing.assert_allclose(
        *(numbers(read_calibration(folder / name, *SIZES)) for name in names)
    )
