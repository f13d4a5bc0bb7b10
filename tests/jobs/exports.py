"""One small recording, written in each app's layout: a camera turning before a wall at z = 2."""

import json
import shutil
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
CONFIDENCE = np.full((120, 160), 2, np.uint8)
CONFIDENCE[:30, :30] = 0


def photo(index):
    """Each frame has its own green, so that a photo that is paired wrongly shows."""
    return np.full((480, 640, 3), (200, 70 + 30 * index, 50), np.uint8)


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
        save(root / f"frame_{number:05}.jpg", photo(number % COUNT))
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
        for index in range(COUNT):
            # As the app does, the first is stamped before 0, and so hidden by an edit list.
            frame = av.VideoFrame.from_ndarray(photo(index))
            frame.pts = index - 1
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    return root


def older_stray(root):
    for path in stray(root, per_frame=False).glob("depth/*.png"):
        save(path.with_suffix(".npy"), millimetres(depth(int(path.stem))))
        path.unlink()
    return root


def record3d_facts():
    poses = [[*quaternion(pose(i) @ ARKIT), *pose(i)[:3, 3]] for i in range(COUNT)]
    return {"K": MATRIX.T.ravel().tolist(), "w": 640, "h": 480, "poses": poses}


def record3d(root, **facts):
    with zipfile.ZipFile(root / "scan.r3d", "w") as archive:
        archive.writestr("metadata", json.dumps(record3d_facts() | {"dw": 160, "dh": 120} | facts))
        for index in range(COUNT):
            archive.write(save(root / "photo.jpg", photo(index)), f"rgbd/{index}.jpg")
            archive.writestr(f"rgbd/{index}.depth", lzfse.compress(depth(index).tobytes()))
            archive.writestr(f"rgbd/{index}.conf", lzfse.compress(CONFIDENCE.tobytes()))
    return root / "scan.r3d"


def older_record3d(root):
    return record3d(root, dw=None, dh=None)


def record3d_exr(root):
    write(root / "metadata.json", record3d_facts())
    for index in range(COUNT):
        save(root / "rgb" / f"{index}.jpg", photo(index))
        save(root / "depth" / f"{index}.exr", depth(index, spoilt=False))
    return root


def polycam(root):
    for index in range(COUNT):
        keyframes, name = root / "keyframes", 1000 + index
        save(keyframes / "images" / f"{name}.jpg", photo(index))
        save(keyframes / "depth" / f"{name}.png", millimetres(depth(index)))
        save(keyframes / "confidence" / f"{name}.png", CONFIDENCE * 127)
        for folder, matrix in (("cameras", np.eye(4)), ("corrected_cameras", pose(index) @ ARKIT)):
            facts = dict(zip(("fx", "fy", "cx", "cy"), LENS, strict=True), width=640, height=480)
            facts |= {f"t_{row}{column}": matrix[row, column] for row, column in np.ndindex(3, 4)}
            write(keyframes / folder / f"{name}.json", facts)
    return root


def corrected_polycam(root):
    keyframes = polycam(root) / "keyframes"
    (keyframes / "images").rename(keyframes / "corrected_images")
    shutil.rmtree(keyframes / "cameras")
    return root


def arkitscenes(root):
    rows = []
    for index in range(COUNT):
        name, inverse = f"4104_{10 + index}.250", np.linalg.inv(pose(index))
        save(root / "wide" / f"{name}.png", photo(index))
        save(root / "lowres_depth" / f"{name}.png", millimetres(depth(index)))
        save(root / "confidence" / f"{name}.png", CONFIDENCE)
        write(root / "wide_intrinsics" / f"{name}.pincam", table([[640, 480, *LENS]]))
        rows.append([10.2504 + index, *cv2.Rodrigues(inverse[:3, :3])[0].ravel(), *inverse[:3, 3]])
    write(root / "lowres_wide.traj", table(rows))
    return root


def lowres_arkitscenes(root):
    """As Apple distributes it: no wide/, other stamps on the intrinsics, poses between frames."""
    rows = []
    for index in range(COUNT):
        time = 10.25 + index
        save(root / "vga_wide" / f"4104_{time:.3f}.png", photo(index))
        levels = millimetres(depth(index, spoilt=False))
        save(root / "lowres_depth" / f"4104_{time + 0.001:.3f}.png", levels)
        save(root / "lowres_depth" / f"4104_{time + 0.5:.3f}.png", levels)
        lens = [160, 120, 130, 132.5, 79.875, 59.125]
        write(root / "lowres_wide_intrinsics" / f"4104_{time - 0.001:.3f}.pincam", table([lens]))
        for offset in (-0.016, 0.084):
            inverse = np.linalg.inv(pose(index + 5 * offset))
            rows.append(
                [time + offset, *cv2.Rodrigues(inverse[:3, :3])[0].ravel(), *inverse[:3, 3]]
            )
    write(root / "lowres_wide.traj", table(rows))
    return root


def scannet(root):
    for role, matrix in (
        ("color", MATRIX),
        ("depth", [[130, 0, 79.875], [0, 132.5, 59.125], [0, 0, 1]]),
    ):
        padded = np.eye(4)
        padded[:3, :3] = matrix
        write(root / "intrinsic" / f"intrinsic_{role}.txt", table(padded))
    for index in range(COUNT):
        save(root / "color" / f"{index}.jpg", photo(index))
        save(root / "depth" / f"{index}.png", millimetres(depth(index, spoilt=False)))
        write(root / "pose" / f"{index}.txt", table(pose(index)))
    return root


def nerfstudio(root):
    frames = []
    for index in range(COUNT):
        paths = {"file_path": f"images/{index}.jpg", "depth_file_path": f"./depths/{index}.png"}
        save(root / paths["file_path"], photo(index))
        save(root / paths["depth_file_path"], millimetres(depth(index, spoilt=False)))
        frames.append(paths | {"transform_matrix": (pose(index) @ ARKIT).tolist()})
    lens = {"fl_x": 520, "fl_y": 530, "cx": 321.5, "cy": 238.5, "w": 640, "h": 480}
    write(root / "transforms.json", lens | {"frames": frames})
    return root


def tum(root):
    rows = []
    for index in range(COUNT):
        time = 1305031102.1 + index / 10
        save(root / "rgb" / f"{time:.6f}.png", photo(index))
        levels = millimetres(5 * depth(index, (525, 525, 319.5, 239.5), spoilt=False))
        save(root / "depth" / f"{time - 0.012:.6f}.png", levels)
        rows.append([time + 0.003, *pose(index)[:3, 3], *quaternion(pose(index))])
    write(root / "groundtruth.txt", "# timestamp tx ty tz qx qy qz qw\n" + table(rows))
    return root


def seven_scenes(root):
    for index in range(COUNT):
        save(root / f"frame-{index:06}.color.png", photo(index))
        levels = millimetres(depth(index)).repeat(4, 0).repeat(4, 1)
        save(root / f"frame-{index:06}.depth.png", np.where(levels == 500, 65535, levels))
        write(root / f"frame-{index:06}.pose.txt", table(pose(index), "\t"))
    write(root / "camera-intrinsics.txt", table(MATRIX))
    return root


def three_d_match(root):
    (seven_scenes(root / "seq-01") / "camera-intrinsics.txt").rename(root / "camera-intrinsics.txt")
    return root / "seq-01"


ZIPPED_APPS = record3d, older_record3d
FOLDER_APPS = (
    *(scanner3d, stray, older_stray, record3d_exr, polycam, corrected_polycam, arkitscenes),
    *(lowres_arkitscenes, scannet, nerfstudio, tum, seven_scenes, three_d_match),
)
APPS = *ZIPPED_APPS, *FOLDER_APPS
