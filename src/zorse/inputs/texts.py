"""Texts from arguments, tables, lines, documents and standard input."""

import io
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from zorse import tables
from zorse.errors import ZorseError
from zorse.inputs import vectors
from zorse.inputs.source import Entry, Source, from_files, printable
from zorse.tables.records import json_rows

DOCUMENTS = frozenset({".txt", ".md", ".rst", ".text"})
LARGEST_DOCUMENT = 40_000_000  # bytes


def from_arguments(texts: Sequence[str]) -> Source:
    for text in texts:
        try:
            named = bool(text.strip(". ")) and Path(text).is_file()
        except OSError:  # too long to be a name
            named = False
        if named:
            raise ZorseError(f"{text!r} is a file. To classify what is in it, use -i {text}")
    entries = [Entry({"text": printable(text)}, text) for text in texts]
    return Source({"text": {str}}, ["text"], lambda: iter(entries), len(entries))


def from_path(path: Path, columns: Sequence[str], encoding: str | None) -> Source:
    if str(path) == "-":
        return _from_stream(columns, encoding)
    if tables.is_table(path) and not path.is_dir():
        return from_table(tables.read(path, encoding), columns)
    if columns:
        raise ZorseError(f"--column needs a table ({', '.join(tables.SUFFIXES)}), not {path}.")
    if path.is_dir():
        return from_files([path], DOCUMENTS, lambda name: document(name, encoding))
    if path.exists() and not path.is_file():
        raise ZorseError(f"{path} can be read only once. Pipe it to -i - instead.")

    def rows() -> Iterator[tables.Row]:
        return (
            {"text": line.rstrip("\r\n")} for line in tables.lines(path, encoding) if line.strip()
        )

    return from_table(tables.Table.survey(path, rows, ["text"]), [])


def document(path: str, encoding: str | None) -> str | ZorseError:
    try:
        if Path(path).is_file() and Path(path).stat().st_size > LARGEST_DOCUMENT:
            raise ZorseError(f"{path} is larger than {LARGEST_DOCUMENT:,} bytes.")
        return "".join(tables.lines(Path(path), encoding))
    except ZorseError as error:
        return error


def joined(row: tables.Row, columns: Sequence[str]) -> str:
    cells = (row.get(column) for column in columns)
    return "\n".join(text for cell in cells if cell is not None and (text := str(cell).strip()))


def from_table(table: tables.Table, columns: Sequence[str]) -> Source:
    if encoded := vectors.read(table, "text"):
        return encoded
    chosen = [table.column(name) for name in columns] or [text_column(table)]

    def entries() -> Iterator[Entry]:
        return (Entry(row, joined(row, chosen)) for row in table.rows())

    return Source(table.kinds, chosen, entries, table.count, table)


def text_column(table: tables.Table, besides: str | None = None) -> str:
    """The column called "text", or else the only one that holds sentences, or words at all."""
    if named := table.find("text"):
        return named
    if not table.columns:
        raise ZorseError(f"{table.path} is empty.")
    columns = [column for column in table.columns if column != besides]
    sentences, words = set(), set()
    for row in table.rows():
        for column in columns:
            if isinstance(cell := row.get(column), str) and sum(map(str.isalpha, cell[:99])) > 2:
                words.add(column)
                if " " in cell.strip() or not cell.isascii():
                    sentences.add(column)
        if len(sentences) > 1:
            break
    candidates = columns if len(columns) == 1 else list(sentences or words)
    if len(candidates) != 1:
        raise ZorseError(f"Name the text column of {table.path} with --column. {table.listing()}")
    if len(candidates[0].split()) > 2:
        raise ZorseError(
            f"{table.path} starts with {candidates[0]!r}, which may be a text and not a header. "
            "Add a header row, or name that column with --column."
        )
    return candidates[0]


def _from_stream(columns: Sequence[str], encoding: str | None) -> Source:
    """A text a line or, with `columns`, JSON Lines."""
    # Unbuffered: a thread left waiting on a buffer's lock would abort Python's exit.
    stream = io.TextIOWrapper(io.FileIO(sys.stdin.fileno(), closefd=False), encoding or "utf-8")
    lines = tables.decoded(stream, "Standard input")
    if not columns:
        texts = (line.rstrip("\r\n") for line in lines if line.strip())
        return Source(
            {"text": {str}}, ["text"], lambda: (Entry({"text": t}, t) for t in texts), None
        )

    rows = json_rows(lines, "Standard input")
    first = next(rows, None)
    if first is not None and (absent := [name for name in columns if name not in first]):
        raise ZorseError(f"Standard input has no field {absent[0]!r}. It has: {', '.join(first)}.")
    every = chain([] if first is None else [first], rows)
    kinds: dict[str, set[type]] = {name: {object} for name in first or columns}
    return Source(kinds, list(columns), lambda: (Entry(r, joined(r, columns)) for r in every), None)
