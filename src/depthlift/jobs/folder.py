"""A job's output folder: the frames, a record of each, and what 3D tools read beside them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Lock

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from depthlift.core.errors import InputError, OutputError
from depthlift.core.options import DepthFormat
from depthlift.core.units import Unit
from depthlift.io.atomic import PARTIAL_PREFIX, atomic_write
from depthlift.io.captures.capture import Capture
from depthlift.io.clouds import normal_map
from depthlift.io.contents import MILLIMETRE
from depthlift.io.encodings import SATURATED
from depthlift.io.manifests import manifests_of
from depthlift.io.writers import write_depth, write_photo, write_shares
from depthlift.io.written import WrittenFrame
from depthlift.jobs.ledger import Ledger
from depthlift.jobs.records import Origin, Record, checksum
from depthlift.pipeline.result import Result

RECORDS = ".depthlift"
# What file browsers leave in any folder that they show.
LITTER = {".ds_store", "thumbs.db", "desktop.ini", ".directory", ".localized", ".gitkeep"}
COMPARED_FRAMES = 12


class JobFolder:
    def __init__(
        self, root: Path, format: DepthFormat, inputs: Iterable[Path], normals: bool = False
    ) -> None:
        if any(path.resolve().is_relative_to(root.resolve()) for path in inputs):
            raise OutputError(f"{root} holds the input, which is never overwritten: choose another")
        others = (p for p in root.glob("*") if p.name.lower() not in LITTER and p.name[:2] != "._")
        if (root.is_file() or any(others)) and not (root / RECORDS).is_dir():
            raise OutputError(f"{root} holds files that depthlift did not write: choose another")
        self.root, self._format, self._normals = root, format, normals
        self._withdrawing = Lock()
        self.poses_path = root / RECORDS / "poses"
        self._ledger = Ledger(root, root / RECORDS / "ledger")

    @contextmanager
    def claimed_for(self, capture: Capture) -> Iterator[None]:
        """Keeps other jobs out, and other captures."""
        try:
            (self.root / RECORDS).mkdir(parents=True, exist_ok=True)
            held = FileLock(self.root / RECORDS / "lock", blocking=False).acquire()
        except Timeout:
            raise OutputError(
                f"another job is writing to {self.root}: wait, or choose another"
            ) from None
        except OSError as error:
            raise OutputError(f"cannot write {self.root}: {error.strerror}") from error
        with held:
            if not self._is_of(capture):
                raise OutputError(f"{self.root} holds another capture's frames: choose another")
            for leftover in self.root.glob(f"**/{PARTIAL_PREFIX}*"):
                leftover.unlink()
            yield

    def finished(self, name: str, fingerprint: str) -> Record | None:
        """The frame's record, if it was made from the same input with the same settings."""
        record = self._record(name)
        if record is None or (record.fingerprint, record.saved_as) != (fingerprint, self._format):
            return None
        if record.has_normals != self._normals:
            return None
        return record if all(path.exists() for path in self._paths(name, record)) else None

    def write(self, name: str, origin: Origin, result: Result) -> Record:
        """The record is removed first and written last, so that it vouches for whole frames."""
        self._remove(name)
        unit, metres, factor = result.unit, result.unit.metres(result.depth, result.valid), 1.0
        if metres and self._format == "png":
            # 3D tools expect millimetres, whatever the capture's own unit.
            unit, metres, factor = (
                replace(unit, bits=None, stated=metres),
                MILLIMETRE,
                metres * 1000,
            )
        values = result.depth[result.valid] * factor
        record = Record(
            **origin._asdict(),
            metres=metres,
            assumed=result.unit.stated is None,
            span=(float(values.min()), float(values.max())),
            guided=result.alignment.status != "unguided",
            camera=result.camera,
            pose=None if result.pose is None else result.pose.tolist(),
            saved_as=self._format,
            has_normals=self._normals and result.camera is not None,
        )
        files = self._written(name, record)
        write_depth(self.root / files.depth, result.depth, result.valid, unit)
        write_photo(self.root / files.photo, result.photo)
        write_shares(self.root / files.confidence, result.confidence)
        write_shares(self.root / files.filled, result.filled)
        if files.normals and result.camera:
            write_photo(self.root / files.normals, normal_map(result.depth, result.camera))
        if files.millimetres and record.needs_millimetres:
            millimetres = result.depth * np.float32((metres or 0) / MILLIMETRE)
            fits = result.valid & (millimetres < SATURATED)
            write_depth(self.root / files.millimetres, millimetres, fits, Unit(bits=16))
        with atomic_write(self._record_path(name)) as partial:
            partial.write_bytes(msgspec.json.encode(record))
        return record

    def conclude(self, records: dict[str, Record]) -> list[str]:
        """Leaves these frames and no others, and describes them. Returns notes for the user."""
        stale = [name for name in self._recorded_names() if name not in records]
        for name in stale:
            self._remove(name)
        notes = self._ledger.publish(manifests_of(self.written_frames(records)))
        if stale:
            notes.append(f"removed the results of {len(stale)} frames that are gone or failed")
        return notes

    def written_frames(self, records: dict[str, Record]) -> list[WrittenFrame]:
        return [self._written(name, record) for name, record in records.items()]

    def records(self) -> dict[str, Record]:
        """Of all the frames that it holds."""
        found = {name: self._record(name) for name in sorted(self._recorded_names())}
        return {name: record for name, record in found.items() if record}

    def _is_of(self, capture: Capture) -> bool:
        """Whether it is empty, or holds a frame with the name and the photo of the capture's."""
        recorded = set(self._recorded_names())
        shared = [name for name in capture.photo_names if name in recorded]
        for name in shared[:: len(shared) // COMPARED_FRAMES + 1]:
            record = self._record(name)
            try:
                if not record or record.photo in (None, checksum(capture.frame(name).guide)):
                    return True
            except InputError:
                continue
        return not recorded

    def _remove(self, name: str) -> None:
        with self._withdrawing:
            self._ledger.withdraw()
        record = self._record(name)
        self._record_path(name).unlink(missing_ok=True)
        for path in self._paths(name, record) if record else ():
            path.unlink(missing_ok=True)

    def _written(self, name: str, record: Record) -> WrittenFrame:
        depth = f"depth/{name}.{record.saved_as or self._format}"
        millimetres = f"depth_mm/{name}.png" if record.needs_millimetres else depth
        return WrittenFrame(
            root=self.root,
            depth=depth,
            millimetres=millimetres if record.metres else None,
            photo=f"color/{name}.jpg",
            confidence=f"confidence/{name}.png",
            filled=f"filled/{name}.png",
            normals=f"normals/{name}.png" if record.has_normals else None,
            camera=record.camera,
            pose=None if record.pose is None else np.array(record.pose),
            metres=record.metres,
        )

    def _paths(self, name: str, record: Record) -> list[Path]:
        return [self.root / file for file in self._written(name, record) if isinstance(file, str)]

    def _recorded_names(self) -> list[str]:
        return [path.stem for path in (self.root / RECORDS).glob("[!.]*.json")]

    def _record(self, name: str) -> Record | None:
        try:
            return msgspec.json.decode(self._record_path(name).read_bytes(), type=Record)
        except OSError, msgspec.DecodeError:
            return None

    def _record_path(self, name: str) -> Path:
        return self.root / RECORDS / f"{name}.json"
