"""Tables that are grids of cells under a header: CSV, TSV and Excel."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from zorse.errors import ZorseError
from zorse.tables.table import Row, Table, lines

Cells = Sequence[Any]
Grid = Callable[[], Iterator[tuple[int, Cells]]]  # each row with its line number

_SAMPLE = 30  # rows that decide the separator and the header
_MOST_TITLES = 6
_USUAL_HEADERS = {"text", "path", "name", "class", "label"}
_NOTES = re.compile(r"read ?me|about|instructions", re.IGNORECASE)  # sheets that hold no data
_LONGEST_CELL = 1 << 26


def delimited(path: Path, encoding: str | None) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))

    def grid(separator: str, strict: bool = True) -> Iterator[tuple[int, Cells]]:
        reader = csv.reader(lines(path, encoding), delimiter=separator, strict=strict)
        start = 1
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            raise ZorseError(
                f"{path}, line {start}: a quotation mark is unmatched ({error})."
            ) from error

    def merit(separator: str) -> tuple[bool, float, int]:
        """A separator should split the header, and split the rows below it alike."""
        sample = _sample(grid(separator, strict=False))
        widths = [len(cells) for _, cells in sample[_header_index(sample) :]] or [0]
        # A separator that splits nothing proves nothing, unless the header is plainly one name.
        lone = bool(sample) and _usual(sample[0][1][0])
        alike = round(widths.count(widths[0]) / len(widths), 1) if widths[0] > 1 or lone else 0
        return widths[0] > 1, alike, widths[0]

    separator = max("\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|", key=merit)
    return _table(path, lambda: grid(separator))


def excel(path: Path, encoding: str | None) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with CalamineWorkbook.from_path(path) as book:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            filled = {
                name: cells
                for name in shown
                if (cells := book.get_sheet_by_name(name, load_merged_cells=False).to_python())
            }
    except CalamineError as error:
        raise ZorseError(f"{path} is not a readable workbook: {error}.") from error
    filled = {name: cells for name, cells in filled.items() if not _NOTES.fullmatch(name)} or filled
    if len(filled) > 1:
        raise ZorseError(
            f"{path} has several sheets ({', '.join(filled)}). Save the one to use alone."
        )

    def plain(cell: Any) -> Any:  # Excel stores 7 as 7.0, and an empty cell comes as ""
        whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15
        return int(cell) if whole else None if cell == "" else cell

    sheet = [[plain(cell) for cell in row] for rows in filled.values() for row in rows]
    return _table(path, lambda: enumerate(sheet, 1))


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell)


def _usual(cell: Any) -> bool:
    return _text(cell).strip().casefold() in _USUAL_HEADERS


def _filled(cells: Cells) -> int:
    """The width of a row, less the empty cells at its end."""
    width = len(cells)
    while width and not _text(cells[width - 1]).strip():
        width -= 1
    return width


def _sample(rows: Iterator[tuple[int, Cells]]) -> list[tuple[int, Cells]]:
    return list(islice((row for row in rows if _filled(row[1])), _SAMPLE))


def _header_index(sample: Sequence[tuple[int, Cells]]) -> int:
    """Rows above the header are titles only if they are narrower and what follows is a table."""
    rows = [cells for _, cells in sample]
    for index, cells in enumerate(rows[1 : _MOST_TITLES + 1], 1):
        names = [_text(cell) for cell in cells[: _filled(cells)]]
        above = max(map(_filled, rows[:index]))
        if above == len(names) == 1 and _usual(names[0]):
            if not _usual(rows[0][0]):
                return index
        elif above < len(names):
            # "Hello, world" is one unquoted text, not the headers "Hello" and " world".
            named = all(len(name.split()) <= 6 and not name.startswith(" ") for name in names)
            regular = all(len(row) == len(cells) for row in rows[index:])
            lone = above == 1 or above < len(names) - 1
            return index if named and regular and lone and len(rows) > index + 1 else 0
    return 0


def _table(path: Path, grid: Grid) -> Table:
    sample = _sample(grid())
    if not sample:
        raise ZorseError(f"{path} is empty.")
    start, header = sample[_header_index(sample)]
    if (width := _filled(header)) < len(header):  # the last columns have no names: are they used?
        width = max(_filled(cells[: len(header)]) for line, cells in grid() if line >= start)
    names = [_text(cell) or f"column_{number}" for number, cell in enumerate(header[:width], 1)]
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise ZorseError(f"{path} has two columns called {twice[0]!r}. Rename one.")

    def rows() -> Iterator[Row]:
        for line, cells in grid():
            used = _filled(cells)
            if line <= start or not (used or (width == 1 and cells == [""])):
                continue
            if used > width:
                raise ZorseError(
                    f"{path}, line {line}: {used} cells, but the header on line {start} has "
                    f"{width}. Quote cells that hold the separator, and remove any title."
                )
            yield dict(zip(names, [*cells, *[""] * (width - len(cells))], strict=False))

    return Table.survey(path, rows, names)
