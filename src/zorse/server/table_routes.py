"""Tables in and out for the web page, through the command line's own reader and writer."""

import asyncio
import contextlib
import io
import tempfile
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from zorse import ZorseError, tables
from zorse.inputs import texts
from zorse.outputs import answers, formats
from zorse.server import limits, schema

router = APIRouter(prefix="/v1", tags=["tables"])

Suffix = Literal["csv", "tsv", "xlsx", "xls", "ods", "json", "jsonl"]


def _opened(content: bytes, suffix: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"table.{suffix}")
        path.write_bytes(content)
        try:
            table = tables.read(path)
        except ZorseError as error:
            raise ZorseError(str(error).replace(str(path), "The file")) from None
        if table.count > limits.TABLE_ROWS or len(table.columns) > limits.CLASSES:
            raise ZorseError(
                f"The file has over {limits.TABLE_ROWS:,} rows or {limits.CLASSES:,} columns. "
                "Use the command zorse text."
            )
        column = None
        with contextlib.suppress(ZorseError):  # the page then asks
            column = texts.text_column(table)
        rows = [[formats.as_text(row.get(name)) for name in table.columns] for row in table.rows()]
        return {"columns": table.columns, "rows": rows, "text_column": column}


@router.post("/tables/{suffix}", response_model=schema.Opened)
async def read_table(suffix: Suffix, request: Request) -> Any:
    """The rows of the file that is the request's body."""
    return await asyncio.to_thread(_opened, await request.body(), suffix)


@router.post("/results", response_class=Response)
def write_results(request: schema.Results) -> Response:
    """Rows and their answers as CSV, in which no cell runs as a formula."""
    if len(request.rows) != len(request.answers):
        raise ZorseError("There must be one answer for each row.")
    ours = dict.fromkeys(name for answer in request.answers for name in answer)
    if len(ours) > limits.ANSWER_COLUMNS:
        raise ZorseError("The answers have more columns than zorse gives.")
    names = answers.free_names(ours, request.columns)
    rows = [
        dict(zip(request.columns, row, strict=False)) | {names[k]: v for k, v in answer.items()}
        for row, answer in zip(request.rows, request.answers, strict=True)
    ]
    file = io.BytesIO()
    file.write("\ufeff".encode())  # without it, Excel misreads letters beyond ASCII
    formats.comma_separated(file, dict.fromkeys([*request.columns, *names.values()]), [rows])
    return Response(file.getvalue(), media_type="text/csv")
