"""A job from start to end: items in, answers out."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from typer import Exit

from zorse import Classifier, files, progress
from zorse.cli.answering import Answerer
from zorse.cli.job import Job
from zorse.inputs.source import Source
from zorse.outputs import answers, formats
from zorse.tables import Row


def run(kind: str, job: Job, source: Source, heat_maps: Path | None = None) -> None:
    if job.threads:
        os.environ["ZORSE_THREADS"] = str(job.threads)
    write = formats.writer_for(job.output) if job.output else formats.json_lines
    job.check_destinations()
    classifier, encoded = job.classifier(kind, source)
    answerer = Answerer(classifier, job, encoded, heat_maps)
    if job.save:
        classifier.save(job.save)
    if source.count == 0 and not job.input:
        return

    tally: Counter[str] = Counter()
    on_screen = not job.output and sys.stdout.isatty()
    pairs = _answered(classifier, source, answerer, tally)
    names = answers.free_names(answerer.columns, source.kinds)
    columns = source.columns() | {names[name]: kinds for name, kinds in answerer.columns.items()}
    rows = ([row | {names[k]: v for k, v in own.items()} for row, own in batch] for batch in pairs)
    if job.output:
        with files.atomic(job.output) as file:
            write(file, columns, rows)
    elif on_screen:
        from zorse.outputs import terminal

        terminal.show(source.shown, pairs)
    else:
        write(sys.stdout.buffer, columns, rows)

    if job.output or tally["error"] or source.passed_over:
        print(_summary(tally, source, job.output), file=sys.stderr)
    raise Exit(1 if tally["error"] else 0)


def _answered(
    classifier: Classifier, source: Source, answerer: Answerer, tally: Counter[str]
) -> Iterator[list[tuple[Row, Row]]]:
    for entries in progress.counted("Classifying", source.groups(classifier.chunk), source.count):
        rows = answerer(entries)
        tally.update(row["status"] for row in rows)
        yield [(entry.row, row) for entry, row in zip(entries, rows, strict=True)]


def _summary(tally: Counter[str], source: Source, output: Path | None) -> str:
    counts = {
        "classified": tally["seen"] + tally["unseen"],
        "unknown": tally["unknown"],
        "unreadable": tally["error"],
        "hidden or of another kind, passed over": source.passed_over,
    }
    told = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "no items"
    return f"zorse: {told}." + (f" Wrote {output}." if output else "")
