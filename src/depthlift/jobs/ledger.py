"""Which of the files beside a job's frames it wrote itself. The others are the user's."""

import hashlib
from pathlib import Path
from typing import Literal

import msgspec

from depthlift.core.settings import Settings
from depthlift.io.atomic import atomic_write
from depthlift.io.manifests import MANIFESTS


class _Checksums(Settings, frozen=True):
    written: list[str]
    format: Literal[1] = 1


class Ledger:
    def __init__(self, root: Path, path: Path) -> None:
        self._root, self._path = root, path

    def withdraw(self) -> None:
        """Removes our own manifests, which no longer describe the folder."""
        try:
            written = msgspec.json.decode(self._path.read_bytes(), type=_Checksums).written
        except OSError, msgspec.DecodeError:
            return
        for name in (*MANIFESTS, *map(_beside, MANIFESTS)):
            path = self._root / name
            if path.is_file() and _checksum(path.read_bytes()) in written:
                path.unlink()
        self._path.unlink()

    def publish(self, manifests: dict[str, bytes]) -> list[str]:
        """Writes them, and returns a note for each that had to make way for the user's."""
        self.withdraw()
        with atomic_write(self._path) as partial:
            partial.write_bytes(
                msgspec.json.encode(_Checksums([*map(_checksum, manifests.values())]))
            )
        notes = []
        for name, content in manifests.items():
            free = (n for n in (name, _beside(name)) if not self._differs(n, content))
            chosen = next(free, None)
            if chosen:
                with atomic_write(self._root / chosen) as partial:
                    partial.write_bytes(content)
            if chosen != name:
                instead = f", and the new one is {chosen}" if chosen else ""
                notes.append(f"{name} is yours or was edited, so it is kept{instead}")
        return notes

    def _differs(self, name: str, content: bytes) -> bool:
        path = self._root / name
        return path.exists() and (not path.is_file() or path.read_bytes() != content)


def _beside(name: str) -> str:
    return name.replace(".", ".depthlift.")


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
