"""Items through to their rows, with progress and a summary."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from zorse import progress, threads
from zorse.inputs.source import Group, Source
from zorse.jobs.journal import Journal
from zorse.outputs import answers
from zorse.tables import Row

Answered = Iterable[tuple[Group, list[Row]]]


class Flow:
    def __init__(self, source: Source, ours: dict[str, Any], journal: Journal | None) -> None:
        self._source, self._journal = source, journal
        self.names = answers.free_names(ours, source.kinds)
        self.columns = source.columns() | {self.names[name]: ours[name] for name in ours}
        self._tally: Counter[str] = Counter()

    def _answered(self, size: int, answer: Callable[[Any], list[Row]]) -> Answered:
        groups = self._source.groups(size)
        if self._source.blocks:  # vectors are answered sooner than they are looked up
            from threadpoolctl import threadpool_limits

            with threadpool_limits(1):  # a block for each core, while others are read and written
                yield from threads.ahead(lambda g: (g, answer(g.items)), groups, threads.count())
        elif self._journal:
            yield from ((group, self._journal.answers(group.items, answer)) for group in groups)
        else:
            yield from ((group, answer(group.items)) for group in groups)

    def answered(self, task: str, size: int, answer: Callable[[Any], list[Row]]) -> Answered:
        count = self._source.count
        try:
            with progress.task(task, count, shown=not count or count > progress.SHORT_JOB) as step:
                for group, rows in self._answered(size, answer):
                    self._tally.update("error" if r["error"] else r.get("status", "") for r in rows)
                    yield group, rows
                    step(len(rows))
        except KeyboardInterrupt:
            if self._journal:
                print("zorse: Stopped. The same command carries on.", file=sys.stderr)
            raise

    def rows(self, answered: Answered) -> Iterator[list[Row]]:
        renamed = any(ours != given for ours, given in self.names.items())
        for group, own in answered:
            if renamed:
                own = [{self.names[name]: value for name, value in row.items()} for row in own]
            yield [theirs | ours for theirs, ours in zip(group.rows, own, strict=True)]

    def finish(self, done: str, *places: Path | None) -> int:
        """Print the summary, and return how many items were unreadable."""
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
        return errors
