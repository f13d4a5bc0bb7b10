"""The one in-memory form of an input."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from depthlift.core.camera import Calibration
from depthlift.core.resample import Size, size_of
from depthlift.core.units import Unit

GREY = 128


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """One moment of a sensor, turned upright. `read_frame` and `open_capture` make these.

    Attributes:
        photo: uint8 RGB (H, W, 3), or None where only depth was recorded.
        depth: float32 (h, w), in the input's unit; 0 in holes.
        valid: bool (h, w), where there is a reading.
        unit: what the depth's numbers mean.
        calibration: the cameras, as far as they are known: `.photo` and `.depth`.
        pose: (4, 4), from the camera (x right, y down, z ahead) to the world, in metres. It is
            the photo's camera where the calibration knows that one, and else the depth's.
        time: in seconds, on the capture's own clock.
        confidence: (h, w), the sensor's own map in its own values.
        name: within its capture.
    """

    photo: np.ndarray | None
    depth: np.ndarray
    valid: np.ndarray
    unit: Unit
    calibration: Calibration
    pose: np.ndarray | None = None
    time: float | None = None
    confidence: np.ndarray | None = None
    name: str = ""

    @cached_property
    def guide(self) -> np.ndarray:
        """The photo or, without one, plain grey of the size that it would have."""
        if self.photo is not None:
            return self.photo
        camera = self.calibration.photo
        return grey_photo(camera.size if camera else size_of(self.depth))

    def __repr__(self) -> str:
        photo = "no photo" if self.photo is None else "photo {}x{}".format(*size_of(self.photo))
        return "Frame({!r}, {}, depth {}x{})".format(self.name, photo, *size_of(self.depth))


def grey_photo(size: Size) -> np.ndarray:
    return np.full((size[1], size[0], 3), GREY, np.uint8)
