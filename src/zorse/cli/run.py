"""A job from start to end: items in, answers out."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from zorse import Classifier, Encoded
from zorse.classifier import saving
from zorse.cli import destinations
from zorse.cli.flow import Answered, Flow
from zorse.cli.job import Job
from zorse.cli.plan import Plan
from zorse.encoders.signature import signature
from zorse.inputs.source import Source
from zorse.outputs import formats, journal
from zorse.outputs.answering import Answerer
from zorse.outputs.folders import Sorter
from zorse.runtime import threads
from zorse.tables import Row


def run(
    kind: str, job: Job, source: Source, heat_maps: Path | None = None, sorter: Sorter | None = None
) -> None:
    threads.limit(job.threads)
    write = formats.writer_for(job.output) if job.output else formats.json_lines
    # Whether a file that exists may be replaced is for the journal to say.
    table = source.table.path if source.table else None
    destinations.check([job.output, job.save], [*job.reads, table, *source.roots], True)
    destinations.check([job.output], [job.saved], True)
    if job.ray:
        from zorse import cluster

        cluster.check(source, heat_maps)
    plan, asked = job.plan(kind, source), job.asked(heat_maps)

    with ExitStack() as stack:
        kept = stack.enter_context(journal.opened(None, kind)) if job.ray else None
        marks = plan.fingerprint(source, asked) if job.output or sorter else {}
        if sorter:
            kept = stack.enter_context(sorter.begun(marks, list(plan.classifier.classes_)))
        if job.output:
            repeatable = source.count is not None
            opening = journal.for_output(job.output, kind, marks, job.overwrite, repeatable)
            kept = stack.enter_context(opening)
        classifier, encoded = _taught(plan, job, source, kept)
        answerer = Answerer(classifier, asked)
        if source.count == 0 and not job.input:
            return
        if job.ray and kept:
            cluster.fill(kept, source, answerer, job.ray)

        def answer(items: Any) -> list[Row]:
            if encoded and not (heat_maps or source.blocks):
                items = [encoded.pop(signature(kind, item), item) for item in items]
            return answerer(items)

        flow = Flow(source, answerer.columns, kept)
        size = classifier.encoded_chunk if source.blocks else classifier.chunk
        answered = flow.answered("Classifying", size, answer)
        answered = _sorted(answered, sorter) if sorter else answered
        if job.output and kept:
            with kept.writing(job.output) as file:
                write(file, flow.columns, flow.rows(answered))
        elif sys.stdout.isatty():
            from zorse.outputs import terminal

            terminal.show(source.shown, ((group.rows, own) for group, own in answered))
        else:
            write(sys.stdout.buffer, flow.columns, flow.rows(answered))
    flow.finish("classified", job.output, sorter.root if sorter else None)


def _taught(
    plan: Plan, job: Job, source: Source, kept: journal.Journal | None
) -> tuple[Classifier, dict[str, Encoded]]:
    """A run that carries on uses the very classifier that it began with."""
    content = kept.fact("classifier") if kept else b""
    if job.save and not (job.save.is_file() and job.save.read_bytes() == content):
        destinations.check([job.save], [], job.overwrite)
    if content:
        classifier, encoded = saving.from_bytes(content, "The journal", job.device), {}
    else:
        classifier, encoded = plan.classifier, plan.teach(source)
        content = saving.to_bytes(classifier) if job.save or kept else b""
        if kept:
            kept.note("classifier", content)
    if job.save:
        saving.write(content, job.save)
        if kept:
            kept.note("saved", True)
    return classifier, encoded


def _sorted(answered: Answered, sorter: Sorter) -> Iterator[Any]:
    for group, rows in answered:
        sorter.sort(group, rows)
        yield group, rows
