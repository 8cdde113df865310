"""How many cores to use, and work shared out among them in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from zorse.errors import ZorseError

In = TypeVar("In")
Out = TypeVar("Out")


@cache
def count() -> int:
    """ZORSE_THREADS, or else the cores that affinity and container quotas allow."""
    asked = os.environ.get("ZORSE_THREADS")
    if not asked:
        import joblib

        return int(joblib.cpu_count())
    if not asked.isdecimal() or int(asked) < 1:
        raise ZorseError(f"ZORSE_THREADS must be a whole number above 0, not {asked!r}.")
    return int(asked)


def limit(threads: int | None) -> None:
    """Set the count, before any network is loaded."""
    if threads:
        os.environ["ZORSE_THREADS"] = str(threads)
        count.cache_clear()


def chunks(items: Iterable[In], size: int) -> Iterator[list[In]]:
    stream = iter(items)
    while chunk := list(islice(stream, size)):
        yield chunk


def ahead(
    work: Callable[[In], Out], items: Iterable[In], workers: int, lead: int = 0
) -> Iterator[Out]:
    """`map(work, items)` on threads, a bounded number of items in front of the consumer."""
    pending: deque[Future[Out]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > max(lead, 2 * workers):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _apply(folder: Path, work: Callable[[In], Out], items: Sequence[In]) -> list[Out]:
    os.chdir(folder)  # the processes are reused, and paths may be relative
    return list(map(work, items))


def in_processes(work: Callable[[In], Out], items: Sequence[In], step: int = 16) -> Iterator[Out]:
    """`map(work, items)` in a process for each core. They stay a while for the next call."""
    from joblib import Parallel, delayed

    parts, run = chunks(items, step), Parallel(count(), return_as="generator", batch_size=1)
    return chain.from_iterable(run(delayed(_apply)(Path.cwd(), work, part) for part in parts))
