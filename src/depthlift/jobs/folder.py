"""A job's output folder: the frames, a record of each, and what 3D tools read beside them."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from depthlift.core.camera import Camera
from depthlift.core.errors import OutputError
from depthlift.core.settings import Settings
from depthlift.io.atomic import PARTIAL_PREFIX, atomic_write
from depthlift.io.manifests import WrittenFrame
from depthlift.io.writers import write_depth, write_photo, write_shares
from depthlift.pipeline.result import Result

RECORDS = ".depthlift"


class Record(Settings, frozen=True):
    """A finished frame. `metres` is per unit of its depth file; `span` is in that unit."""

    fingerprint: str
    metres: float | None
    assumed: bool
    span: tuple[float, float]
    guided: bool
    camera: Camera | None
    pose: list[list[float]] | None
    format: Literal[1] = 1


class JobFolder:
    def __init__(self, root: Path, suffix: str, inputs: Iterable[Path]) -> None:
        if any(path.resolve().is_relative_to(root.resolve()) for path in inputs):
            raise OutputError(f"{root} holds the input, which is never overwritten: choose another")
        occupied = root.is_file() or any(root.glob("*"))
        if occupied and not (root / RECORDS).is_dir():
            raise OutputError(f"{root} holds files that depthlift did not write: choose another")
        self.root, self._suffix = root, suffix
        for leftover in root.glob(f"**/{PARTIAL_PREFIX}*"):
            leftover.unlink()

    def finished(self, name: str, fingerprint: str) -> Record | None:
        """The frame's record, if it was made from the same input with the same settings."""
        try:
            record = msgspec.json.decode(self._record_path(name).read_bytes(), type=Record)
        except (OSError, msgspec.DecodeError):
            return None
        whole = all((self.root / file).exists() for file in self._files(name))
        return record if whole and record.fingerprint == fingerprint else None

    def write(self, name: str, fingerprint: str, result: Result) -> Record:
        """The record is removed first and written last, so that it vouches for whole frames."""
        with atomic_write(self._record_path(name)) as partial:
            self._record_path(name).unlink(missing_ok=True)
            depth, photo, confidence, filled = self._files(name)
            unit, metres, factor = result.unit, result.unit.metres(result.depth, result.valid), 1.0
            if metres and self._suffix == ".png":
                # 3D tools expect millimetres, whatever the capture's own unit.
                unit, metres, factor = replace(unit, bits=None, stated=metres), 0.001, metres * 1000
            write_depth(self.root / depth, result.depth, result.valid, unit)
            write_photo(self.root / photo, result.photo)
            write_shares(self.root / confidence, result.confidence)
            write_shares(self.root / filled, result.filled)
            values = result.depth[result.valid] * factor
            record = Record(
                fingerprint=fingerprint,
                metres=metres,
                assumed=result.unit.stated is None,
                span=(float(values.min()), float(values.max())),
                guided=result.alignment.status != "unguided",
                camera=result.camera,
                pose=None if result.pose is None else result.pose.tolist(),
            )
            partial.write_bytes(msgspec.json.encode(record))
        return record

    def written_frames(self, records: dict[str, Record]) -> list[WrittenFrame]:
        """The frames whose camera is known."""
        return [
            WrittenFrame(
                *self._files(name)[:2],
                record.camera,
                None if record.pose is None else np.array(record.pose),
                record.metres,
            )
            for name, record in records.items()
            if record.camera
        ]

    def _files(self, name: str) -> tuple[str, str, str, str]:
        depth = f"depth/{name}{self._suffix}"
        return depth, f"color/{name}.jpg", f"confidence/{name}.png", f"filled/{name}.png"

    def _record_path(self, name: str) -> Path:
        return self.root / RECORDS / f"{name}.json"
