"""Writing a file whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

DRAFT, JOURNAL = ".draft", ".zorse-job"  # the endings of hidden files beside an output


@contextmanager
def atomic(path: Path, *, locked: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on disk.

    A caller that has `locked` others out gets the same draft each time, so a killed run's goes.
    """
    draft = path.with_name(f".{path.name if locked else uuid.uuid4().hex}{DRAFT}")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)  # a private file stays private
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
