"""The frames of a capture, read with the user's options and one pooled alignment."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from depthlift.core.errors import InputError, reading
from depthlift.core.frame import Frame
from depthlift.core.options import ReadOptions
from depthlift.io.captures.capture import Capture
from depthlift.io.frames import read_frame


@dataclass(frozen=True)
class Reader:
    """A `calibration` file takes the place of the capture's own cameras."""

    capture: Capture
    options: ReadOptions
    calibration: Path | None = None

    def frame(self, name: str) -> Frame:
        with reading(name, "frame"):
            shot = self.capture.shots[name]()
        shot = replace(shot, calibration=self.calibration or shot.calibration)
        return read_frame(shot, self.options)

    def sample(self, count: int) -> Iterator[Frame]:
        """Up to `count` frames from all over the capture. It fails only if none can be read."""
        names, errors = list(self.capture.shots), []
        chosen = np.unique(np.linspace(0, len(names) - 1, count).round().astype(int))
        for index in chosen:
            try:
                yield self.frame(names[index])
            except InputError as error:
                errors.append(error)
        if len(errors) == len(chosen):
            raise errors[0]
