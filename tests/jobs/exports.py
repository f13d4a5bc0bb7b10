"""One small recording, written in each app's layout: a camera turning before a wall at z = 2."""

import json
import zipfile

import av
import cv2
import lzfse
import numpy as np

from tests.helpers import millimetres, save

COUNT = 3
LENS = 520.0, 530.0, 321.0, 238.0
MATRIX = np.array([[520.0, 0, 321], [0, 530, 238], [0, 0, 1]])
ARKIT = np.diag([1.0, -1, -1, 1])
PHOTO = np.full((480, 640, 3), (200, 100, 50), np.uint8)
CONFIDENCE = np.full((120, 160), 2, np.uint8)
CONFIDENCE[:30, :30] = 0


def pose(index):
    matrix = np.eye(4)
    matrix[:3, :3] = cv2.Rodrigues(np.array([0.1, 0.15, 0.3]) * (index + 0.5))[0]
    matrix[:3, 3] = 0.1 * index, -0.05, 0.2 * index
    return matrix


def quaternion(matrix):
    axis_angle = cv2.Rodrigues(matrix[:3, :3])[0].ravel()
    angle = np.linalg.norm(axis_angle)
    return [*(axis_angle / angle * np.sin(angle / 2)).tolist(), float(np.cos(angle / 2))]


def depth(index, lens=LENS, spoilt=True):
    """Readings of no confidence are wrong, so a reader that ignores confidence shows."""
    x, y = np.meshgrid(np.arange(160) * 4 + 1.5, np.arange(120) * 4 + 1.5)
    rays = np.dstack([(x - lens[2]) / lens[0], (y - lens[3]) / lens[1], np.ones_like(x)])
    metres = (2 - pose(index)[2, 3]) / (rays @ pose(index)[2, :3])
    return np.where(spoilt & (CONFIDENCE == 0), 0.5, metres).astype(np.float32)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text))


def table(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def scanner3d(root, count=COUNT):
    for number in range(count):
        facts = {"intrinsics": MATRIX, "cameraPoseARFrame": pose(number % COUNT) @ ARKIT}
        facts = {k: v.ravel().tolist() for k, v in facts.items()} | {"time": number / 10}
        write(root / f"frame_{number:05}.json", facts)
        save(root / f"frame_{number:05}.jpg", PHOTO)
        save(root / f"depth_{number:05}.png", millimetres(depth(number % COUNT)))
        save(root / f"conf_{number:05}.png", CONFIDENCE)
    save(root / "depth_99999.png", millimetres(depth(0)))
    return root


def stray(root, per_frame=True):
    names = ["timestamp", "frame", *"xyz", "qx", "qy", "qz", "qw"]
    rows = [names + per_frame * ["fx", "fy", "cx", "cy", "distortion_center_x"]]
    for index in range(COUNT):
        save(root / "depth" / f"{index:06}.png", millimetres(depth(index)))
        save(root / "confidence" / f"{index:06}.png", CONFIDENCE)
        place = [*pose(index)[:3, 3], *quaternion(pose(index))]
        rows.append([index / 60, f"{index:06}", *place, *per_frame * [*LENS, ""]])
    write(root / "odometry.csv", table(rows, ", "))
    write(root / "camera_matrix.csv", table(MATRIX * [1.1 if per_frame else 1, 1, 1], ", "))
    with av.open(root / "rgb.mp4", "w") as video:
        stream = video.add_stream("mpeg4", rate=60, width=640, height=480)
        for photo in [*[PHOTO] * COUNT, None]:
            video.mux(stream.encode(None if photo is None else av.VideoFrame.from_ndarray(photo)))
    return root


def older_stray(root):
    return stray(root, per_frame=False)


def record3d(root):
    poses = [[*quaternion(pose(i) @ ARKIT), *pose(i)[:3, 3]] for i in range(COUNT)]
    facts = {
        "K": MATRIX.T.ravel().tolist(),
        "w": 640,
        "h": 480,
        "dw": 160,
        "dh": 120,
        "poses": poses,
    }
    photo = save(root / "photo.jpg", PHOTO)
    with zipfile.ZipFile(root / "scan.r3d", "w") as archive:
        archive.writestr("metadata", json.dumps(facts))
        for index in range(COUNT):
            archive.write(photo, f"rgbd/{index}.jpg")
            archive.writestr(f"rgbd/{index}.depth", lzfse.compress(depth(index).tobytes()))
            archive.writestr(f"rgbd/{index}.conf", lzfse.compress(CONFIDENCE.tobytes()))
    return root / "scan.r3d"


def polycam(root):
    for index in range(COUNT):
        keyframes, name = root / "keyframes", 1000 + index
        save(keyframes / "images" / f"{name}.jpg", PHOTO)
        save(keyframes / "depth" / f"{name}.png", millimetres(depth(index)))
        save(keyframes / "confidence" / f"{name}.png", CONFIDENCE * 127)
        for folder, matrix in (("cameras", np.eye(4)), ("corrected_cameras", pose(index) @ ARKIT)):
            facts = dict(zip(("fx", "fy", "cx", "cy"), LENS, strict=True), width=640, height=480)
            facts |= {f"t_{row}{column}": matrix[row, column] for row, column in np.ndindex(3, 4)}
            write(keyframes / folder / f"{name}.json", facts)
    return root


def arkitscenes(root):
    rows = []
    for index in range(COUNT):
        name, inverse = f"4104_{10 + index}.250", np.linalg.inv(pose(index))
        save(root / "wide" / f"{name}.png", PHOTO)
        save(root / "lowres_depth" / f"{name}.png", millimetres(depth(index)))
        save(root / "confidence" / f"{name}.png", CONFIDENCE)
        write(root / "wide_intrinsics" / f"{name}.pincam", table([[640, 480, *LENS]]))
        rows.append([10.2504 + index, *cv2.Rodrigues(inverse[:3, :3])[0].ravel(), *inverse[:3, 3]])
    write(root / "lowres_wide.traj", table(rows))
    return root


def tum(root):
    rows = []
    for index in range(COUNT):
        time = 1305031102.1 + index / 10
        save(root / "rgb" / f"{time:.6f}.png", PHOTO)
        levels = millimetres(5 * depth(index, (525, 525, 319.5, 239.5), spoilt=False))
        save(root / "depth" / f"{time - 0.012:.6f}.png", levels)
        rows.append([time + 0.003, *pose(index)[:3, 3], *quaternion(pose(index))])
    write(root / "groundtruth.txt", "# timestamp tx ty tz qx qy qz qw\n" + table(rows))
    return root


def seven_scenes(root):
    for index in range(COUNT):
        save(root / f"frame-{index:06}.color.png", PHOTO)
        levels = millimetres(depth(index)).repeat(4, 0).repeat(4, 1)
        save(root / f"frame-{index:06}.depth.png", np.where(levels == 500, 65535, levels))
        write(root / f"frame-{index:06}.pose.txt", table(pose(index), "\t"))
    write(root / "camera-intrinsics.txt", table(MATRIX))
    return root


APPS = scanner3d, stray, older_stray, record3d, polycam, arkitscenes, tum, seven_scenes
