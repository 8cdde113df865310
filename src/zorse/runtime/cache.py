"""Folders that are built once, shared by all processes, and built again if they are damaged."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs

from zorse.fingerprints import checksum, stamp

_MANIFEST = "manifest.json"


def root() -> Path:
    return Path(os.environ.get("ZORSE_CACHE") or platformdirs.user_cache_dir("zorse"))


def _intact(folder: Path) -> bool:
    # Reading gigabytes would slow every start, so only files that were touched are summed again.
    try:
        files = json.loads((folder / _MANIFEST).read_bytes())
        return bool(files) and all(
            stamp(folder / name) == known["stamp"] or checksum(folder / name) == known["checksum"]
            for name, known in files.items()
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def entry(kind: str, key: str, fill: Callable[[Path], None]) -> Path:
    """The folder for `key`. Unless it is intact, `fill` writes its files while others wait."""
    folder = root() / kind / key
    if _intact(folder):
        return folder

    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not _intact(folder):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            files = {
                path.name: {"stamp": stamp(path), "checksum": checksum(path)}
                for path in folder.iterdir()
            }
            (folder / _MANIFEST).write_text(json.dumps(files))  # last: it marks the entry whole
    return folder
