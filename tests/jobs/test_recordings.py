import tracemalloc

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.writer import Writer
from rosbags.highlevel import AnyReader

from depthlift import DepthliftError, open_capture
from tests.helpers import QUICK
from tests.jobs import exports, recordings
from tests.jobs.recordings import PERIOD, PHOTO_DELAY, START


def recorded(folder, name, **options):
    """The file that holds the messages, without any metadata.yaml."""
    if name.endswith(".mkv"):
        return recordings.azure(folder / name, **options)
    path = recordings.ros(name.endswith(".bag"), **options).save(folder / name)
    return path if path.is_file() else next(p for p in path.iterdir() if p.suffix != ".yaml")


def read_back(path):
    with AnyReader([path]) as reader:
        found = {}
        for connection, _, raw in reader.messages():
            found.setdefault(connection.topic, []).append(
                reader.deserialize(raw, connection.msgtype)
            )
        return found


@pytest.mark.parametrize(
    ("name", "style"), [("one.bag", "raw"), ("two_db3", "float"), ("two_mcap", "compressed")]
)
def test_a_bags_frames_merge_into_the_one_wall(cli, tmp_path, name, style):
    bag = recordings.ros(name.endswith(".bag"), style).save(tmp_path / name)
    assert "note" not in cli("upsample", bag, "-o", tmp_path / "wall.ply", *QUICK)
    assert np.abs(trimesh.load(tmp_path / "wall.ply").vertices[:, 2] - 2).max() < 0.01
    for index, frame in enumerate(open_capture(bag)):
        assert frame.photo[9, 9] == pytest.approx(exports.photo(index)[9, 9], abs=3)
        assert frame.time == pytest.approx((START + index * PERIOD + PHOTO_DELAY) / 1e9, abs=1e-6)


def test_ros_1_messages_in_an_mcap(tmp_path):
    bag = recordings.ros(ros1=True)
    with (tmp_path / "converted.mcap").open("wb") as file:
        writer, channels = Writer(file), {}
        writer.start("ros1")
        for topic, logged, message in bag.log:
            kind = message.__msgtype__
            if topic not in channels:
                definition = bag.types.generate_msgdef(kind)[0].encode()
                schema = writer.register_schema(kind.replace("/msg", ""), "ros1msg", definition)
                channels[topic] = writer.register_channel(topic, "ros1", schema)
            writer.add_message(
                channels[topic], logged, bytes(bag.types.serialize_ros1(message, kind)), 0
            )
        writer.finish()
    capture = open_capture(tmp_path / "converted.mcap")
    assert len(capture.photo_names) == 3 and not capture.notes


def test_where_several_topics_fit_they_are_listed(cli, refusal, tmp_path):
    bag = recordings.ros()
    for number in range(3):
        stamp = START + number * PERIOD
        flat = bag.image(stamp, "colour", np.full((480, 640), 1234, np.uint16), "16UC1")
        bag.log.append(("/cam/aligned_depth_to_color/image_raw", stamp, flat))
    command = "upsample", bag.save(tmp_path / "bag"), "-o", tmp_path / "out", *QUICK
    line = refusal(*command)
    assert "--depth-topic" in line and "aligned_depth_to_color" in line and "/cam/depth/" in line
    assert "1.23 to 1.23 m" in cli(
        *command, "--depth-topic", "cam/aligned_depth_to_color/image_raw"
    )


def test_depth_with_no_photo_of_its_moment_stands_alone(tmp_path):
    bag = recordings.ros()
    bag.log = [e for e in bag.log if e[:2] != ("/cam/color/image_raw", START + 2 * PERIOD - 9)]
    frames = list(open_capture(bag.save(tmp_path / "bag")))
    assert [frame.photo is None for frame in frames] == [False, True, False]


def test_fixed_transforms_alone_are_no_pose(tmp_path):
    bag = recordings.ros()
    bag.log = [entry for entry in bag.log if entry[0] != "/tf"]
    frame = next(iter(open_capture(bag.save(tmp_path / "bag"))))
    assert frame.pose is None and frame.calibration.translation == pytest.approx((0.05, 0, 0.04))


def test_a_realsense_bag_has_its_unit_and_calibration(tmp_path):
    frames = list(open_capture(recordings.realsense().save(tmp_path / "viewer.bag")))
    assert len(frames) == 3 and frames[2].unit.stated == 0.00025
    assert frames[2].depth / 4000 == pytest.approx(recordings.depth_beside(2), abs=1e-3)
    assert frames[2].calibration.depth_to_photo == pytest.approx(recordings.BESIDE)


def test_an_azure_kinects_recording(tmp_path):
    capture = open_capture(recordings.azure(tmp_path / "kinect.mkv"))
    assert not capture.notes
    for index in (2, 0, 1):
        frame = capture.frame(capture.names[index])
        assert frame.depth.min() == 1500 + 100 * index and frame.calibration.photo.fx == 320
        assert frame.photo[9, 9] == pytest.approx(exports.photo(index)[9, 9], abs=4)


@pytest.mark.parametrize("name", ["one.bag", "two_db3", "two_mcap", "kinect.mkv"])
def test_a_cut_off_recording_gives_the_frames_it_has(tmp_path, name):
    path = recorded(tmp_path, name, count=10)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with open_capture(path if path.parent == tmp_path else path.parent) as capture:
        assert "cut off" in capture.notes[0]
        assert 3 <= sum(frame.photo is not None for frame in capture) <= 6


def test_memory_does_not_grow_with_a_recordings_length(tmp_path):
    peaks = []
    for count in (5, 40):
        path = recorded(tmp_path, f"{count}.bag", count=count)
        tracemalloc.start()
        assert sum(1 for _ in open_capture(path)) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 2 * exports.photo(0).nbytes


@pytest.mark.parametrize(("format", "encoding", "unit"), [("png", "<u2", 1e-3), ("npy", "<f4", 1)])
def test_rosbags_reads_our_mcap_back(cli, tmp_path, format, encoding, unit):
    out = tmp_path / "sharp.mcap"
    cli("upsample", recorded(tmp_path, "in.bag"), "-o", out, "--format", format, *QUICK)
    found = read_back(out)
    assert "/tf" not in found
    topics = (found[f"/depthlift/{name}"] for name in ("depth", "confidence", "camera_info"))
    for index, (depth, confidence, info) in enumerate(zip(*topics, strict=True)):
        stamp = depth.header.stamp
        assert stamp.sec * 10**9 + stamp.nanosec == START + index * PERIOD + PHOTO_DELAY
        assert depth.header == confidence.header == info.header and info.header.frame_id == "colour"
        assert info.k == pytest.approx(exports.MATRIX.ravel()) and confidence.encoding == "mono8"
        middle = depth.data.view(encoding).reshape(480, 640)[241, 321] * unit
        assert middle == pytest.approx(exports.depth(index)[60, 80], rel=0.002)


def test_a_scans_poses_go_into_the_mcap(cli, scan, tmp_path):
    cli("upsample", scan, "-o", tmp_path / "scan.mcap", *QUICK)
    for index, frame in enumerate(open_capture(tmp_path / "scan.mcap")):
        assert frame.pose == pytest.approx(exports.pose(index), abs=1e-6)


@pytest.fixture(scope="module", params=["one.bag", "two_mcap", "kinect.mkv"])
def whole(request, tmp_path_factory):
    style = {} if request.param.endswith("mkv") else {"style": "compressed"}
    return recorded(tmp_path_factory.mktemp("whole"), request.param, **style)


@settings(max_examples=12)
@given(st.floats(0, 1), st.binary(max_size=8), st.booleans())
def test_a_damaged_recording_gives_frames_or_a_clear_error(whole, place, junk, ends):
    data = whole.read_bytes()
    start, damaged = int(place * len(data)), whole.with_stem("damaged")
    damaged.write_bytes(data[:start] + junk + (b"" if ends else data[start + len(junk) :]))
    try:
        with open_capture(damaged) as capture:
            assert all(frame.valid.any() for frame in capture)
    except DepthliftError as error:
        assert str(error)
