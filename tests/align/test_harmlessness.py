"""Self-alignment neither moves what is aligned nor drops a photo that belongs."""

import cv2
import numpy as np
import pytest

import depthlift
from depthlift.align.alignment import describe
from depthlift.align.rig import Rig
from depthlift.align.tracker import Tracker
from depthlift.core.correction import Correction
from depthlift.evaluation.protocol import drifted
from depthlift.synthetic.arrays import scene_arrays
from tests.helpers import Scene, save


@pytest.fixture(scope="module")
def bicubic():
    return depthlift.load("bicubic")


def alignment(photo, depth):
    frame = depthlift.read_frame(photo, depth)
    return describe(Tracker().update(frame, Rig.of(frame)), frame, Rig.of(frame))


def framed_panels(seed):
    """Pale panels with dark insets before a pale wall, and a few other things."""
    random = np.random.default_rng(seed)
    wall = random.uniform(170, 230)
    photo, depth = np.full((480, 640, 3), wall, np.float32), np.full((480, 640), 3, np.float32)
    for _ in range(random.choice([1, 1, 2])):
        left, top, width, height = random.integers((40, 30, 150, 120), (300, 200, 330, 260))
        rim = random.integers(6, 36)
        photo[top : top + height, left : left + width] = wall + random.uniform(-6, 6)
        photo[top + rim : top + height - rim, left + rim : left + width - rim] = random.uniform(
            10, 70
        )
        depth[top : top + height, left : left + width] = random.uniform(1, 2.6)
    for _ in range(random.integers(4)):
        centre, radius = random.integers(0, (640, 480)).tolist(), int(random.integers(10, 35))
        cv2.circle(photo, centre, radius, random.uniform(0, 255, 3).tolist(), -1)
        cv2.circle(depth, centre, radius, 0.9, -1)
    photo = cv2.GaussianBlur(photo, (0, 0), 0.8) + random.normal(0, 2, (480, 640, 1))
    return Scene(photo.clip(0, 255).astype(np.uint8), depth)


def test_none_of_200_aligned_frames_is_moved():
    scenes = [
        *map(framed_panels, range(80)),
        *(Scene(*scene_arrays(s, (256, 192))) for s in range(40)),
    ]
    cases = [(scene, (2, 4, 8)[number % 3]) for number, scene in enumerate(scenes[:80])]
    cases += [(scene, ratio) for scene in scenes[80:] for ratio in (1, 4, 8)]
    found = [alignment(scene.photo, scene.coarse(ratio)) for scene, ratio in cases]
    assert len(found) == 200
    assert [(n, round(a.offset_px)) for n, a in enumerate(found) if a.offset_px > 4] == []
    assert [n for n, a in enumerate(found) if a.status == "unguided"] == []


@pytest.mark.parametrize("case", ["x32", "points", "low contrast"])
def test_a_photo_is_not_dropped_for_lack_of_evidence(lift, scene, case):
    photo = 100 + scene.photo // 14 if case == "low contrast" else scene.photo
    depth = scene.coarse(32 if case == "x32" else 8)
    if case == "points":
        depth = scene.truth * (np.random.default_rng(0).random(scene.truth.shape) < 0.002)
    assert np.array_equal(*(lift(photo, depth, align=choice).depth for choice in ("auto", "off")))


@pytest.mark.parametrize("zoom", [0.55, 0.75, 1.3, 1.59, 1.9])
def test_another_lens_is_found(zoom):
    scene = Scene(*scene_arrays(4, (384, 288)))
    found = alignment(drifted(scene.photo, Correction(0.01, zoom - 1)), scene.coarse(2))
    assert (found.status, 1 + found.zoom) == ("corrected", pytest.approx(zoom, rel=0.015))


def test_depth_that_matches_at_no_zoom_is_not_put_in_the_photos_view(
    refusal, bicubic, scene, tmp_path
):
    other, depth = scene_arrays(11, (384, 288))[0], scene.coarse()
    pair = save(tmp_path / "in" / "0.png", other), save(tmp_path / "in" / "0_depth.npy", depth)
    assert "--calibration" in refusal("upsample", *pair, "-o", tmp_path / "out.png")
    assert "--calibration" in refusal("upsample", tmp_path / "in", "-o", tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
    for result in (
        bicubic(other, depth, align="auto", frame="depth"),
        bicubic.stream()(other, depth, align="auto"),
    ):
        assert result.alignment.status == "unguided"


def test_an_unregistered_realsense_is_refused(refusal, public_data, tmp_path):
    folder = public_data / "captures" / "realsense-unaligned"
    assert "--calibration" in refusal("upsample", folder, "-o", tmp_path / "out")


def test_upsample_and_align_agree_and_report_the_calibration_too(cli, public_data, tmp_path):
    folder = public_data / "captures" / "azure-kinect"
    given = (
        folder / "color.jpg",
        folder / "depth.png",
        "--calibration",
        folder / "calibration_opencv.json",
    )
    measured = cli("align", *given).strip()
    assert "32 mm and 4.9 degrees apart" in measured
    assert measured in cli("upsample", *given, "-o", tmp_path / "out.png")


def test_the_same_frame_gives_the_same_correction_to_the_bit(scene):
    photo, spacers, found = drifted(scene.photo, Correction(0.03, 0.05)), [], set()
    for length in range(1, 9):
        spacers.append(np.empty(76_800 + 5 * length, np.float32))
        found.add(alignment(photo, scene.coarse(1)).correction)
    assert len(found) == 1
