"""A table for a person, printed as the answers come."""

import io
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from zorse.tables import Row

_STYLES = {"error": "red", "unknown": "yellow"}


def _safe(value: object, style: str = "") -> Text:
    """Users' text is neither markup nor a terminal's escape codes."""
    return Text("".join(c if c.isprintable() else " " for c in str(value)[:500]), style)


def _verdict(answer: Row) -> Text:
    status, label = answer["status"], answer["prediction"]
    if status in _STYLES:
        return _safe("none of these" if status == "unknown" else "unreadable", _STYLES[status])
    return _safe((", ".join(label) or "-") if isinstance(label, list) else label, "bold")


def _others(answer: Row) -> Text:
    chosen = answer["prediction"] if answer["status"] != "unknown" else None
    rest = [
        f"{each['label']} {each['score']:.2f}" for each in answer["top"] if each["label"] != chosen
    ]
    return _safe(answer["error"] or ", ".join(rest), "dim")


def _console() -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # the terminal may lack a text's script
    return Console(width=None if sys.stdout.isatty() else 200)


def figures(cells: Sequence[Sequence[str]], notes: Sequence[str]) -> None:
    """The first row is the header."""
    table, console = Table(box=None, pad_edge=False), _console()
    for name, first in zip(cells[0], cells[1], strict=True):
        number = first[:1].isdigit()
        table.add_column(_safe(name), justify="right" if number else "left", overflow="fold")
    for row in cells[1:]:
        table.add_row(*map(_safe, row))
    console.print(table)
    for note in notes:
        console.print(_safe(note, "dim"))


def show(shown: Sequence[str], batches: Iterable[tuple[list[Row], list[Row]]]) -> None:
    console = _console()
    for number, (rows, answers) in enumerate(batches):
        table = Table(box=None, expand=True, show_header=number == 0, pad_edge=False)
        table.add_column(_safe(" + ".join(shown)), ratio=4, overflow="fold")
        table.add_column("prediction", ratio=2, overflow="fold")
        table.add_column("score", width=5, justify="right")
        table.add_column("other scores", ratio=4, overflow="fold")
        for row, answer in zip(rows, answers, strict=True):
            item = _safe(" ".join(str(row.get(column) or "") for column in shown))
            item.truncate(160, overflow="ellipsis")
            notes = _others(answer)
            if "set" in answer:
                notes.append("\n").append(_safe(f"one of: {', '.join(answer['set'])}"))
            if answer.get("explanation"):
                notes.append("\n").append(_safe(answer["explanation"], "not dim"))
            score = "" if answer["status"] in _STYLES else f"{answer['score']:.2f}"
            table.add_row(item, _verdict(answer), score, notes)
        console.print(table)
