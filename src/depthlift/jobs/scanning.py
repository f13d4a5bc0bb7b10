"""The pass over a posed capture that comes before its frames are upsampled."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import cv2
import msgspec
import numpy as np

from depthlift.core.errors import InputError
from depthlift.core.frame import Frame
from depthlift.core.settings import Settings
from depthlift.io.atomic import atomic_write
from depthlift.scan.glimpse import Glimpse, glimpse_of
from depthlift.scan.keyframes import Keyframes
from depthlift.scan.scan import Scan
from depthlift.scan.trajectory import refined_poses


class _StoredPoses(Settings, frozen=True):
    fingerprint: str
    poses: list[list[list[float]]]
    format: Literal[1] = 1


def open_scan(
    names: Iterable[str], read: Callable[[str], Frame], scratch: Path, store: Path
) -> Scan | None:
    """None unless the camera moves. The refined poses are kept in `store`, for a rerun."""

    def glimpse(name: str) -> Glimpse | None:
        try:
            return glimpse_of(read(name))
        except InputError:
            # The frame is reported when its turn comes.
            return None

    keyframes = Keyframes(scratch)
    with ThreadPoolExecutor(1) as reading:
        for order, found in enumerate(reading.map(glimpse, names, buffersize=1)):
            if found:
                keyframes.offer(order, found)
    if len(keyframes.frames) < 2:
        return None
    fingerprint = f"{version('depthlift')} {keyframes.checksum}"
    if _stored(store).fingerprint != fingerprint:
        poses = refined_poses(keyframes, _on_threads)
        with atomic_write(store) as partial:
            partial.write_bytes(
                msgspec.json.encode(_StoredPoses(fingerprint, np.array(poses).tolist()))
            )
    return Scan(keyframes, list(np.array(_stored(store).poses)))


def _stored(path: Path) -> _StoredPoses:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_StoredPoses)
    except OSError, msgspec.DecodeError:
        return _StoredPoses("", [])


def _on_threads(work: Callable, items: Iterable) -> Iterator:
    with ThreadPoolExecutor(cv2.getNumThreads()) as threads:
        yield from threads.map(work, items, buffersize=2 * cv2.getNumThreads())
