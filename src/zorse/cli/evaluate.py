"""`zorse evaluate`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from zorse import tables
from zorse.cli import options
from zorse.errors import extra
from zorse.outputs import destinations


def evaluate(
    predictions: Annotated[Path, Argument(help="A file that zorse text or zorse image wrote.")],
    truth: Annotated[
        str | None,
        Option(help='The column of true labels. By default "label", or else the folders\' names.'),
    ] = None,
    class_file: options.ClassFile = None,
    unseen: options.Unseen = None,
    encoding: options.Encoding = None,
    report: options.Report = None,
    as_json: options.Json = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Score predictions against the truth, with bootstrap intervals.

    zorse evaluate sorted.csv --truth label --report report.html
    """
    from zorse.classes import files
    from zorse.evaluate import metrics
    from zorse.evaluate.predictions import read
    from zorse.outputs import terminal

    if report:
        with extra("plot"):
            from zorse.evaluate.report import Report

    destinations.check([report], [predictions, class_file, unseen], overwrite)
    classes = [each.name for each in files.read(class_file, encoding)] if class_file else None
    held_out = tables.names(unseen, encoding) if unseen else None
    outcomes, errors = read(predictions, truth, classes, held_out, encoding)
    found, count = metrics.estimates(outcomes), len(outcomes.truth)
    notes = [
        f"{count:,} items and {len(outcomes.classes):,} classes"
        + (f"; {errors:,} unreadable items are left out." if errors else ".")
        + " Top-k, seen and unseen are means over the classes." * ("top-1" in found)
    ]
    if report:
        page = Report(
            f"Evaluation of {predictions.name}", notes, [("Results", metrics.table(found))]
        )
        page.describe(outcomes, predictions.parent)
        page.write(report)
    if as_json:
        figures = {name: estimate._asdict() for name, estimate in found.items()}
        print(json.dumps({"items": count, "unreadable": errors, "metrics": figures}, indent=1))
    else:
        terminal.figures(metrics.table(found), notes)
