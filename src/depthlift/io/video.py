"""The frames of a video, by number."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from depthlift.core.errors import needs_extra
from depthlift.io.images import check_size


class Video:
    """Decodes forward, and starts over to go back: seeking can land on another frame."""

    def __init__(self, path: Path) -> None:
        with needs_extra("formats", "reading video"):
            import av
        # An edit list hides any frame stamped before 0, which would put all others one early.
        self._open = lambda: av.open(path, options={"ignore_editlist": "1"})
        self._frames, self._next = self._decode(), 0

    def frame(self, number: int) -> np.ndarray:
        if number < self._next:
            self._frames, self._next = self._decode(), 0
        for frame in self._frames:
            self._next += 1
            if self._next > number:
                return frame.to_ndarray(format="rgb24")
        raise ValueError(f"the video ends after {self._next} frames")

    def _decode(self) -> Iterator[Any]:
        with self._open() as container:
            stream = container.streams.video[0]
            check_size(stream.codec_context.width, stream.codec_context.height, "the video")
            yield from container.decode(stream)
