"""A capture, opened with the user's options: its frames, read one at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self, Unpack

import numpy as np

from depthlift.core.errors import InputError, reading
from depthlift.core.frame import Frame
from depthlift.core.options import ReadKeywords, ReadOptions
from depthlift.io.calibrations.files import CalibrationSource
from depthlift.io.captures.layouts import open_contents
from depthlift.io.captures.unused import unused_files
from depthlift.io.contents import Headers
from depthlift.io.frames import read_shot
from depthlift.io.scratch import Scratch
from depthlift.io.shots import Shot

NOTED_FRAMES = 3

SAMPLED_FRAMES = 12


class Capture:
    """Iterate over it for its frames, in order. What it unpacked goes when it is closed or dropped.

    Attributes:
        app: what wrote it.
        names: of all frames.
        photo_names: of the frames that have a photo.
    """

    def __init__(
        self,
        source: Path,
        depths: Path | None,
        calibration: CalibrationSource | None,
        options: ReadOptions,
    ) -> None:
        self._options, self._calibration = options, calibration
        self._scratch = Scratch()
        try:
            with self._in_users_terms():
                self._contents = open_contents(source, depths, options, self._scratch)
        except BaseException:
            self.close()
            raise
        self.app, self.names = self._contents.app, list(self._contents.shots)
        self.photo_names = [name for name in self.names if name not in self._contents.depth_only]

    @cached_property
    def notes(self) -> list[str]:
        """What is missing from it, and which of its camera and pose files were not understood."""
        folder = self._contents.folder
        unused = unused_files(folder, list(self.sample(NOTED_FRAMES))) if folder else []
        return [*self._contents.notes, *unused]

    def frame(self, name: str) -> Frame:
        shot = self._shot(name)
        with self._in_users_terms():
            if self._calibration is not None:
                shot = replace(shot, calibration=self._calibration)
            shot = replace(shot, depth_only=name in self._contents.depth_only)
            return replace(read_shot(shot, self._options), name=name)

    def headers(self, name: str) -> Headers | None:
        """A recorded frame's exact stamps."""
        return self._contents.headers.get(name)

    def sample(self, count: int = SAMPLED_FRAMES) -> Iterator[Frame]:
        """Up to `count` frames with a photo, from all over. It fails only if none can be read."""
        return self._sampled(self.frame, count)

    @cached_property
    def has_poses(self) -> bool:
        """Whether a sample of its frames has any."""
        return any(shot.pose is not None for shot in self._sampled(self._shot, SAMPLED_FRAMES))

    def _shot(self, name: str) -> Shot:
        with self._in_users_terms(), reading(name, "frame"):
            return self._contents.shots[name]()

    def _sampled[Read](self, read: Callable[[str], Read], count: int) -> Iterator[Read]:
        names, errors = self.photo_names, []
        chosen = np.unique(np.linspace(0, len(names) - 1, count).round().astype(int))
        for index in chosen:
            try:
                yield read(names[index])
            except InputError as error:
                errors.append(error)
        if len(errors) == len(chosen):
            raise errors[0]

    def close(self) -> None:
        self._scratch.close()

    @contextmanager
    def _in_users_terms(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(self._scratch.in_users_terms(str(error))) from error.__cause__

    def __iter__(self) -> Iterator[Frame]:
        return map(self.frame, self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def open_capture(
    path: str | PathLike[str],
    depths: str | PathLike[str] | None = None,
    *,
    calibration: CalibrationSource | None = None,
    **options: Unpack[ReadKeywords],
) -> Capture:
    """Opens a capture. No frame is read until it is asked for.

    Args:
        path: an app's export, as a folder or a ZIP; a recording; or a folder or pattern of photos.
        depths: the folder or pattern of depth maps that go with such photos.
        calibration: takes the place of the capture's own cameras.
        **options: how the input is to be understood; see `ReadOptions`.
    """
    depths = None if depths is None else Path(depths)
    return Capture(Path(path), depths, calibration, ReadOptions(**options))
