"""A capture's files under the names that its app gave them, which copying may have changed."""

import shutil
import zipfile
from pathlib import Path, PurePosixPath

MAX_BYTES, MAX_FILES = 100 * 10**9, 1_000_000


def unzip(archive: Path, folder: Path) -> Path:
    if archive.is_file() and not zipfile.is_zipfile(archive):
        raise ValueError(
            "it is not a folder, a recording or a whole ZIP; "
            "for one frame, give PHOTO DEPTH or a portrait photo, and a file to write"
        )
    with zipfile.ZipFile(archive) as file:
        entries = file.infolist()
        size = sum(entry.file_size for entry in entries)
        if size > MAX_BYTES or len(entries) > MAX_FILES:
            raise ValueError(
                f"it unpacks to over {MAX_BYTES // 10**9} GB or {MAX_FILES:,} files: "
                "unpack it yourself, and give the folder"
            )
        if size > shutil.disk_usage(folder).free:
            raise ValueError(f"the temporary folder has no room for its {size / 10**9:.1f} GB")
        for entry in entries:
            name = entry.filename.replace("\\", "/")
            if not name.endswith("/") and not name.startswith("__MACOSX/"):
                entry.filename = str(with_small_suffix(PurePosixPath(name)))
                file.extract(entry, folder)
    return folder


def has_capital_suffixes(root: Path) -> bool:
    return any(path.suffix != path.suffix.lower() and path.is_file() for path in root.rglob("*"))


def mirror(root: Path, folder: Path) -> Path:
    """Links to all of a folder's files, with small suffixes."""
    for path in filter(Path.is_file, root.rglob("*")):
        link = folder / with_small_suffix(PurePosixPath(path.relative_to(root).as_posix()))
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path.absolute())
    return folder


def with_small_suffix(name: PurePosixPath) -> PurePosixPath:
    return name.with_suffix(name.suffix.lower()) if name.suffix else name
