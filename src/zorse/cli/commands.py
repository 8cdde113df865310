"""`zorse text` and `zorse image`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from zorse.cli import options
from zorse.cli.job import Job
from zorse.cli.run import run
from zorse.errors import ZorseError
from zorse.inputs import images, texts
from zorse.outputs.folders import Sorter


def _job(items: list[Any] | None, shared: dict[str, Any]) -> Job:
    job = Job(**shared)
    if items and job.input:
        raise ZorseError("Give items as arguments or with -i, not both.")
    if not (items or job.input or job.save):
        raise ZorseError(
            "There is nothing to classify. Give items as arguments, or a file with -i."
        )
    return job


@options.gathered(Job)
def text(
    items: Annotated[list[str] | None, Argument(metavar="[TEXTS]...")] = None, **shared: Any
) -> None:
    """Classify texts.

    zorse text "I was charged twice" -l billing -l "bug report"

    zorse text -i tickets.csv --column body -c classes.yaml -o sorted.csv
    """
    job = _job(items, shared)
    if job.input:
        run("text", job, texts.from_path(job.input, job.columns or [], job.encoding))
    else:
        run("text", job, texts.from_arguments(items or []))


@options.gathered(Job)
def image(
    items: Annotated[list[Path] | None, Argument(metavar="[FILES OR FOLDERS]...")] = None,
    heat_maps: options.HeatMaps = None,
    sort_into: options.SortInto = None,
    copy: options.Copy = False,
    **shared: Any,
) -> None:
    """Classify images.

    zorse image photo.jpg -l cat -l dog

    zorse image photos/ -c birds.txt --examples labelled/ --unknown -o sorted.csv
    """
    job = _job(items, shared)
    if job.input:
        source = images.from_path(job.input, job.columns or [], job.encoding)
    else:
        source = images.from_paths(items or [])
    if copy and not sort_into:
        raise ZorseError("--copy goes with --sort-into.")
    run("image", job, source, heat_maps, Sorter(sort_into, source, copy) if sort_into else None)
