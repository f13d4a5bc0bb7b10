"""ARKitScenes: wide/, lowres_depth/, confidence/ and, in the raw set, intrinsics and poses."""

from pathlib import Path

from depthlift.core.camera import Calibration
from depthlift.io.captures.contents import MILLIMETRE, Contents, existing, pinhole, shots_of
from depthlift.io.frames import Shot
from depthlift.io.poses import from_world_to_camera, nearest_in_time
from depthlift.io.tables import read_numbers

SAME_MOMENT = 0.005


def open_arkitscenes(root: Path) -> Contents | None:
    if not ((root / "wide").is_dir() and (root / "lowres_depth").is_dir()):
        return None
    path = existing(root / "lowres_wide.traj")
    trajectory = None if path is None else read_numbers(path)

    def shot(photo: Path) -> Shot:
        cameras, pose, time = Calibration(), None, float(photo.stem.split("_")[-1])
        if pincam := existing(root / "wide_intrinsics" / f"{photo.stem}.pincam"):
            width, height, *lens = read_numbers(pincam)[0]
            cameras = Calibration(photo=pinhole((width, height), *lens))
        if trajectory is not None:
            row = nearest_in_time(trajectory[:, 0], time, SAME_MOMENT)
            if row is not None:
                pose = from_world_to_camera(trajectory[row, 1:4], trajectory[row, 4:])
        depth, confidence = root / "lowres_depth" / photo.name, root / "confidence" / photo.name
        return Shot(
            photo,
            depth,
            confidence=existing(confidence),
            cameras=cameras,
            pose=pose,
            time=time,
            depth_unit=MILLIMETRE,
        )

    return Contents("ARKitScenes", shots_of(root.glob("wide/*.png"), shot))
