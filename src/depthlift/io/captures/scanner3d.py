"""3d Scanner App: frame_N.jpg and .json, depth_N.png, conf_N.png. Not every frame has a photo."""

from pathlib import Path

from depthlift.core.camera import Calibration, Camera
from depthlift.io.contents import MILLIMETRE, Contents, existing, shots_of
from depthlift.io.images import image_size
from depthlift.io.poses import from_rows
from depthlift.io.shots import Shot
from depthlift.io.tables import read_json


def open_scanner3d(root: Path) -> Contents | None:
    if not (any(root.glob("frame_*.json")) and any(root.glob("depth_*.png"))):
        return None
    photos = {path.stem: path for path in root.glob("frame_*.jpg")}
    placed = (path for path in root.glob("frame_*.json") if _beside(path, "depth").exists())
    frames = {path.stem: path for path in placed} | photos

    def shot(frame: Path) -> Shot:
        facts = read_json(frame.with_suffix(".json"))
        photo = photos.get(frame.stem) or min(photos.values())
        return Shot(
            photo,
            _beside(frame, "depth"),
            confidence=existing(_beside(frame, "conf")),
            cameras=Calibration(photo=Camera.from_matrix(image_size(photo), facts["intrinsics"])),
            pose=from_rows(facts["cameraPoseARFrame"], arkit=True),
            time=float(facts["time"]) if "time" in facts else None,
            depth_unit=MILLIMETRE,
        )

    return Contents("3d Scanner App", shots_of(frames.values(), shot), frames.keys() - photos)


def _beside(frame: Path, role: str) -> Path:
    return frame.with_name(f"{role}_{frame.stem.removeprefix('frame_')}.png")
