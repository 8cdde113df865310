"""Whether an input holds texts or images, for the commands that take either."""

from pathlib import Path

from zorse import tables
from zorse.encoders.pictures import SUFFIXES
from zorse.inputs import vectors
from zorse.inputs.source import walk


def kind_of(path: Path, encoding: str | None) -> str:
    if str(path) == "-":
        return "text"
    if path.is_dir():
        return "image" if any(wanted for _, wanted in walk([path], SUFFIXES)) else "text"
    if not tables.is_table(path):
        first = next(tables.lines(path, encoding), "") if path.suffix == ".txt" else path.name
        return "image" if Path(first.strip()).suffix.lower() in SUFFIXES else "text"
    table = tables.read(path, encoding)
    if known := vectors.facts(table):
        return str(known["kind"])
    cells = next(table.rows(), {}).values() if not table.find("text") else ()
    named = any(str(cell).strip().lower().endswith(tuple(SUFFIXES)) for cell in cells)
    return "image" if named else "text"
