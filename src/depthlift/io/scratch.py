"""What a capture needs for as long as it is open: temporary folders and open files."""

import shutil
import weakref
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp


class Scratch(ExitStack):
    """Its folders are removed when it is closed or dropped."""

    def __init__(self) -> None:
        super().__init__()
        self._originals: dict[str, str] = {}

    def folder(self, stands_for: Path | None = None) -> Path:
        """A new one, alone in its parent."""
        parent = mkdtemp(prefix="depthlift-")
        self.callback(weakref.finalize(self, shutil.rmtree, parent, ignore_errors=True))
        folder = Path(parent, "files")
        folder.mkdir()
        if stands_for:
            self._originals[str(folder)] = str(stands_for)
        return folder

    def in_users_terms(self, message: str) -> str:
        """With the paths that the user knows in place of temporary ones."""
        for temporary, original in self._originals.items():
            message = message.replace(temporary, original)
        return message
