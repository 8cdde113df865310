"""Progress on standard error: bars in a terminal, and elsewhere a line for slow one-off work."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Batch = TypeVar("Batch", bound=Sized)

SHORT_JOB = 32  # items

_lock = threading.Lock()


@cache
def _display() -> "Progress":
    from rich import console, progress

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[count]}"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # rows for the screen go above the bar
    )


@contextmanager
def task(
    description: str, total: int | None = None, *, announce: bool = False, shown: bool = True
) -> Iterator[Callable[[int], None]]:
    """Show a bar while the block runs, and give it the function that advances the bar."""
    if not (shown and sys.stderr.isatty()):
        if announce:
            print(f"zorse: {description}", file=sys.stderr)
        yield lambda _: None
        return

    display, done = _display(), 0
    with _lock:
        bar = display.add_task(description, total=total, count="")
        display.start()

    def advance(count: int) -> None:
        nonlocal done
        done += count
        display.update(bar, completed=done, count=f"{done:,}" + (f"/{total:,}" if total else ""))

    try:
        yield advance
    finally:
        with _lock:
            display.remove_task(bar)
            if not display.tasks:
                display.stop()


def counted(
    description: str, batches: Iterable[Batch], total: int | None, shown: bool = True
) -> Iterator[Batch]:
    """The batches, with a bar that moves as each is finished. A short job has none."""
    with task(description, total, shown=shown and (total is None or total > SHORT_JOB)) as advance:
        for batch in batches:
            yield batch
            advance(len(batch))
