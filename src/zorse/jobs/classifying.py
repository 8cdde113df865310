"""Classifying a source from start to end: teach, answer, deliver."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zorse.classifier import saving
from zorse.classifier.base import Classifier
from zorse.encoders.encoded import Encoded
from zorse.encoders.signature import signature
from zorse.inputs.source import Source
from zorse.jobs import journal
from zorse.jobs.answering import Answerer, Asked
from zorse.jobs.flow import Answered, Flow
from zorse.jobs.folders import Sorter
from zorse.jobs.journal import Journal
from zorse.jobs.plan import Plan
from zorse.outputs import destinations, formats
from zorse.tables import Row

Cluster = Callable[[Journal, Source, Answerer], None]  # puts answers in the journal beforehand


@dataclass(frozen=True)
class Targets:
    """Where the results go. With no `output`, the rows go to standard output."""

    output: Path | None
    save: Path | None
    sorter: Sorter | None
    overwrite: bool


def run(plan: Plan, source: Source, asked: Asked, to: Targets, cluster: Cluster | None) -> int:
    """Returns how many items were unreadable."""
    with _journal(plan, source, asked, to, needed=bool(cluster)) as kept:
        classifier, encoded = _taught(plan, source, to, kept)
        answerer = Answerer(classifier, asked)
        if source.count == 0 and not source.table:  # the job was only to save the classifier
            return 0
        if cluster and kept:
            cluster(kept, source, answerer)

        def answer(items: Any) -> list[Row]:
            if encoded and not (asked.heat_maps or source.blocks):
                items = [encoded.pop(signature(classifier.kind, item), item) for item in items]
            return answerer(items)

        flow = Flow(source, answerer.columns, kept)
        size = classifier.encoded_chunk if source.blocks else classifier.chunk
        _deliver(flow, flow.answered("Classifying", size, answer), source, to, kept)
    return flow.finish("classified", to.output, to.sorter.root if to.sorter else None)


@contextmanager
def _journal(
    plan: Plan, source: Source, asked: Asked, to: Targets, needed: bool
) -> Iterator[Journal | None]:
    """The output's, or else the sorted folder's, or else a passing one if one is `needed`."""
    kind, opened = plan.classifier.kind, []
    marks = plan.fingerprint(source, asked) if to.output or to.sorter else {}
    if to.sorter:
        opened.append(to.sorter.begun(marks, list(plan.classifier.classes_)))
    if to.output:
        repeatable = source.count is not None
        opened.append(journal.for_output(to.output, kind, marks, to.overwrite, repeatable))
    if needed and not opened:
        opened.append(journal.opened(None, kind))
    with ExitStack() as stack:
        yield [None, *map(stack.enter_context, opened)][-1]


def _taught(
    plan: Plan, source: Source, to: Targets, kept: Journal | None
) -> tuple[Classifier, dict[str, Encoded]]:
    """A run that carries on uses the very classifier that it began with."""
    content = kept.fact("classifier") if kept else b""
    if to.save and not (to.save.is_file() and to.save.read_bytes() == content):
        destinations.check([to.save], [], to.overwrite)
    if content:
        classifier, encoded = saving.from_bytes(content, "The journal", plan.classifier.device), {}
    else:
        classifier, encoded = plan.classifier, plan.teach(source)
        content = saving.to_bytes(classifier) if to.save or kept else b""
        if kept:
            kept.note("classifier", content)
    if to.save:
        saving.write(content, to.save)
        if kept:
            kept.note("saved", True)
    return classifier, encoded


def _deliver(
    flow: Flow, answered: Answered, source: Source, to: Targets, kept: Journal | None
) -> None:
    if to.sorter:
        answered = to.sorter.sorted(answered)
    if to.output and kept:
        with kept.writing(to.output) as file:
            formats.writer_for(to.output)(file, flow.columns, flow.rows(answered))
    elif sys.stdout.isatty():
        from zorse.outputs import terminal

        terminal.show(source.shown, ((group.rows, own) for group, own in answered))
    else:
        formats.json_lines(sys.stdout.buffer, flow.columns, flow.rows(answered))
