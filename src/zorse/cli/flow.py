"""Items through to their rows, with progress and a summary."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from typer import Exit

from zorse import progress
from zorse.inputs.source import Group, Source
from zorse.outputs import answers
from zorse.outputs.journal import Journal
from zorse.tables import Row

Answered = Iterable[tuple[Group, list[Row]]]


class Flow:
    def __init__(self, source: Source, ours: dict[str, Any], journal: Journal | None) -> None:
        self._source, self._journal = source, journal
        self.names = answers.free_names(ours, source.kinds)
        self.columns = source.columns() | {self.names[name]: ours[name] for name in ours}
        self._tally: Counter[str] = Counter()

    def answered(self, task: str, size: int, answer: Callable[[Any], list[Row]]) -> Answered:
        source = self._source
        # Vectors are answered sooner than they are looked up.
        journal = None if source.blocks else self._journal
        long = source.count is None or source.count > progress.SHORT_JOB
        try:
            with progress.task(task, source.count, shown=long) as advance:
                for group in source.groups(size):
                    rows = journal.answers(group.items, answer) if journal else answer(group.items)
                    self._tally.update(
                        "error" if row["error"] else row.get("status", "") for row in rows
                    )
                    yield group, rows
                    advance(len(rows))
        except KeyboardInterrupt:
            if journal:
                print("zorse: Stopped. The same command carries on from here.", file=sys.stderr)
            raise

    def rows(self, answered: Answered) -> Iterator[list[Row]]:
        renamed = any(ours != given for ours, given in self.names.items())
        for group, own in answered:
            if renamed:
                own = [{self.names[name]: value for name, value in row.items()} for row in own]
            yield [theirs | ours for theirs, ours in zip(group.rows, own, strict=True)]

    def finish(self, done: str, *places: Path | None) -> None:
        unknown, errors = self._tally["unknown"], self._tally["error"]
        counts = {
            done: self._tally.total() - unknown - errors,
            "unknown": unknown,
            "unreadable": errors,
            "hidden or of another kind, passed over": self._source.passed_over,
        }
        told = ", ".join(f"{n:,} {what}" for what, n in counts.items() if n) or "no items"
        if self._journal and self._journal.earlier:
            told += f"; {self._journal.earlier:,} of them by an earlier run"
        if written := " and ".join(str(place) for place in places if place):
            told += f". Wrote {written}"
        if written or errors or self._source.passed_over:
            print(f"zorse: {told}.", file=sys.stderr)
        raise Exit(1 if errors else 0)
