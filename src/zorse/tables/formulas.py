"""In CSV, a cell that a spreadsheet would run as a formula gets a leading apostrophe."""

import re

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"\s*[+-](\d+([.,]\d+)*\.?|\.\d+)([eE][+-]?\d+)?%?\s*")


def _runs(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)


def escaped(text: str) -> str:
    return f"'{text}" if _runs(text) else text


def unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _runs(cell[1:]) else cell
