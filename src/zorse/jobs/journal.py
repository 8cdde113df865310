"""A job's answers so far, in a hidden SQLite file, so that the same command can carry on."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from msgspec import msgpack

from zorse import files
from zorse.encoders.signature import signature
from zorse.errors import ZorseError
from zorse.fingerprints import checksum
from zorse.tables import Row

_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;  -- held until closed, so that no two runs share an output
    PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value BLOB);
    CREATE TABLE IF NOT EXISTS answers (item TEXT PRIMARY KEY, answer BLOB);
    COMMIT;
"""


class Journal:
    """Answers are filed by their items' signatures. Errors are not, so they are tried again."""

    def __init__(self, database: sqlite3.Connection, kind: str) -> None:
        self._database, self._kind = database, kind
        self.earlier = 0  # how many answers were found from before this run
        (self._last,) = database.execute("SELECT ifnull(max(rowid), 0) FROM answers").fetchone()

    def fact(self, name: str) -> Any:
        found = self._database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return found and msgpack.decode(found[0])

    def note(self, name: str, value: Any) -> None:
        with self._database:
            self._database.execute(
                "REPLACE INTO facts VALUES (?, ?)", [name, msgpack.encode(value)]
            )

    @property
    def begun(self) -> bool:
        answered = self._database.execute("SELECT 1 FROM answers").fetchone()
        return bool(answered or self.fact("written") or self.fact("saved"))

    def changes(self, job: Mapping[str, str]) -> str:
        """The parts of `job` that differ from those of the job that was begun."""
        earlier = self.fact("job") if self.begun else job
        return " and ".join(name for name, digest in job.items() if earlier.get(name) != digest)

    def begin(self, job: Mapping[str, str]) -> None:
        if self.fact("job") != job:
            self._database.executescript("BEGIN; DELETE FROM facts; DELETE FROM answers; COMMIT;")
            self.note("job", job)
            self._last = 0

    def known(self, items: Sequence[Any]) -> tuple[list[str], dict[str, tuple[int, bytes]]]:
        """The items' keys, and the answers that there are for them."""
        keys = [signature(self._kind, item) for item in items]
        query = (
            f"SELECT item, rowid, answer FROM answers WHERE item IN ({','.join('?' * len(keys))})"
        )
        return keys, {key: (n, answer) for key, n, answer in self._database.execute(query, keys)}

    def keep(self, answers: Mapping[str, Row]) -> None:
        rows = [(key, msgpack.encode(row)) for key, row in answers.items() if not row["error"]]
        with self._database:
            self._database.executemany("REPLACE INTO answers VALUES (?, ?)", rows)

    def answers(self, items: Sequence[Any], answer: Callable[[Any], list[Row]]) -> list[Row]:
        """Each item's answer. Only the items that have none yet go to `answer`."""
        keys, known = self.known(items)
        new = {key: item for key, item in zip(keys, items, strict=True) if key not in known}
        found = dict(zip(new, answer(list(new.values())), strict=True)) if new else {}
        self.keep(found)
        self.earlier += sum(known[key][0] <= self._last for key in keys if key in known)
        return [found.get(key) or msgpack.decode(known[key][1]) for key in keys]

    @contextmanager
    def writing(self, output: Path) -> Iterator[BinaryIO]:
        with files.atomic(output, locked=True) as file:
            yield file
            file.flush()
            # The old file's too: the run may be killed before the new one takes its place.
            there = [path for path in (output, Path(file.name)) if path.exists()]
            self.note("written", list(map(checksum, there)))


@contextmanager
def opened(path: Path | None, kind: str) -> Iterator[Journal]:
    """With no path, a journal that is gone when the run ends. One with nothing in it is too."""
    try:
        if path:
            path.touch(0o600)  # explanations quote the items
        with closing(sqlite3.connect(path or "", timeout=0)) as database:
            database.executescript(_SCHEMA)
            journal = Journal(database, kind)
            try:
                yield journal
            finally:
                if path and not journal.begun:
                    database.close()
                    path.unlink()
    except sqlite3.Error as error:
        advice = {
            "SQLITE_BUSY": "Another run is writing the same output.",
            "SQLITE_NOTADB": "Delete it to start again.",
            "SQLITE_CORRUPT": "Delete it to start again.",
        }.get(error.sqlite_errorname, "Once there is room, the same command carries on.")
        raise ZorseError(f"Cannot keep the run's progress in {path}: {error}. {advice}") from error


@contextmanager
def for_output(
    output: Path, kind: str, job: Mapping[str, str], overwrite: bool, repeatable: bool
) -> Iterator[Journal]:
    """The output's journal, unless going on would mix two jobs or destroy a file."""
    with opened(output.with_name(f".{output.name}{files.JOURNAL}"), kind) as journal:
        written, changes = journal.fact("written") or [], journal.changes(job)
        if not overwrite and changes and (output.exists() or not written):
            raise ZorseError(
                f"The {changes} changed since {output} was begun, and zorse does not mix results. "
                "Choose another name, or add --overwrite to start again."
            )
        if not overwrite and output.exists() and not (repeatable and checksum(output) in written):
            raise ZorseError(f"{output} exists. Choose another name, or add --overwrite.")
        journal.begin(job)
        yield journal
