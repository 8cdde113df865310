"""Photos sorted into a folder for each class. Nothing is ever moved, changed or replaced."""

import filecmp
import os
import re
import shutil
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from zorse import files
from zorse.encoders.pictures import Crop
from zorse.errors import ZorseError
from zorse.fingerprints import digest
from zorse.inputs.source import Group, Source
from zorse.jobs import journal
from zorse.jobs.flow import Answered
from zorse.tables import Row

UNKNOWN = "unknown"
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|^[.\s]|[.\s]$')
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")  # Windows' reserved names


def folder_names(classes: Sequence[str]) -> dict[str, str]:
    """Plain names that stay apart on any file system, and apart from the unknowns' folder."""
    taken, names = {UNKNOWN}, {}
    for name in classes:
        plain = _UNSAFE.sub("_", name.encode()[:150].decode(errors="ignore"))
        plain = f"_{plain}" if _DEVICE.match(plain) else plain
        for number in count(1):
            names[name] = plain if number == 1 else f"{plain}-{number}"
            if (folded := unicodedata.normalize("NFC", names[name]).casefold()) not in taken:
                taken.add(folded)
                break
    return names


class Sorter:
    def __init__(self, root: Path, source: Source, copy: bool) -> None:
        for folder in source.roots:
            if root.resolve().is_relative_to(folder.resolve()):
                raise ZorseError(f"{root} is inside {folder}, so its photos would be read again.")
        self.root, self._source, self._copy = root, source, copy
        self._folders: dict[str, str] = {}

    @contextmanager
    def begun(self, job: Mapping[str, str], classes: Sequence[str]) -> Iterator[journal.Journal]:
        """The folder's journal. Other photos may join earlier ones, but not under other rules."""
        self._folders = folder_names(classes)
        rules = {name: digest for name, digest in job.items() if name != "input"}
        self.root.mkdir(parents=True, exist_ok=True)
        with journal.opened(self.root / files.JOURNAL, "image") as self._journal:
            if changes := self._journal.changes(rules):
                raise ZorseError(
                    f"The {changes} changed since {self.root} was filled, and zorse does not mix "
                    "results. Choose another folder."
                )
            self._journal.begin(rules)
            yield self._journal

    def sorted(self, answered: Answered) -> Answered:
        """The same answers, each once its photo is in place."""
        for group, answers in answered:
            self._sort(group, answers)
            yield group, answers

    def _sort(self, group: Group, answers: Sequence[Row]) -> None:
        self._journal.note("written", True)
        items = group.items
        if self._source.models:
            items = [self._source.base / str(row[self._source.shown[0]]) for row in group.rows]
        for item, answer in zip(items, answers, strict=True):
            if not answer["error"]:
                photo = Path(item.image if isinstance(item, Crop) else item).resolve()
                label = [] if answer["status"] == UNKNOWN else answer["prediction"]
                names = [self._folders[n] for n in ([label] if isinstance(label, str) else label)]
                for name in names or [UNKNOWN]:
                    self._place(photo, self.root / name)

    def _place(self, photo: Path, folder: Path) -> None:
        if folder.is_symlink():
            raise ZorseError(f"{folder} is a link, which could lead outside {self.root}.")
        folder.mkdir(exist_ok=True)
        # Cameras reuse names. A mark of the photo's place finds its own again in one step.
        stem = f"{photo.stem[:60]}-{digest(photo)[:8]}"
        for number in count():
            spare = f"{stem}{f'-{number}' if number > 1 else ''}{photo.suffix}"
            place = folder / (spare if number else photo.name)
            if not os.path.lexists(place):
                break
            if self._holds(place, photo):
                return
        if self._copy:
            with files.atomic(place) as file, photo.open("rb") as original:
                shutil.copymode(photo, file.name)
                shutil.copyfileobj(original, file)
            shutil.copystat(photo, place)
        else:
            place.symlink_to(photo)

    def _holds(self, place: Path, photo: Path) -> bool:
        if place.is_symlink():
            return place.resolve() == photo
        # A twin that was saved at another time is another photo.
        alike = abs(place.stat().st_mtime - photo.stat().st_mtime) <= 2
        return alike and filecmp.cmp(place, photo, shallow=False)
