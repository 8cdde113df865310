"""`zorse text` and `zorse image`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit

from zorse import ZorseError, threads
from zorse.cli import options
from zorse.cli.request import Request
from zorse.inputs import images, texts
from zorse.inputs.source import Source
from zorse.jobs import classifying
from zorse.jobs.folders import Sorter
from zorse.outputs import destinations, formats


def _request(items: list[Any] | None, shared: dict[str, Any]) -> Request:
    request = Request(**shared)
    if items and request.input:
        raise ZorseError("Give items as arguments or with -i, not both.")
    if not (items or request.input or request.save):
        raise ZorseError(
            "There is nothing to classify. Give items as arguments, or a file with -i."
        )
    if request.output:
        formats.writer_for(request.output)
    threads.limit(request.threads)
    return request


def _run(
    kind: str,
    request: Request,
    source: Source,
    heat_maps: Path | None = None,
    sorter: Sorter | None = None,
) -> None:
    to = classifying.Targets(request.output, request.save, sorter, request.overwrite)
    # Whether a file that exists may be replaced is for the journal to say.
    table = source.table.path if source.table else None
    destinations.check([to.output, to.save], [*request.reads, table, *source.roots], True)
    destinations.check([to.output], [request.saved], True)
    on_ray = None
    if request.ray:
        from zorse import cluster

        cluster.check(request.ray, source, heat_maps)
        on_ray = partial(cluster.fill, request.ray)
    plan, asked = request.plan(kind, source), request.asked(heat_maps)
    raise Exit(1 if classifying.run(plan, source, asked, to, on_ray) else 0)


@options.gathered(Request)
def text(
    items: Annotated[list[str] | None, Argument(metavar="[TEXTS]...")] = None, **shared: Any
) -> None:
    """Classify texts.

    zorse text "I was charged twice" -l billing -l "bug report"

    zorse text -i tickets.csv --column body -c classes.yaml -o sorted.csv
    """
    request = _request(items, shared)
    if request.input:
        source = texts.from_path(request.input, request.columns or [], request.encoding)
    else:
        source = texts.from_arguments(items or [])
    _run("text", request, source)


@options.gathered(Request)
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
    request = _request(items, shared)
    if request.input:
        source = images.from_path(request.input, request.columns or [], request.encoding)
    else:
        source = images.from_paths(items or [])
    if copy and not sort_into:
        raise ZorseError("--copy goes with --sort-into.")
    sorter = Sorter(sort_into, source, copy) if sort_into else None
    _run("image", request, source, heat_maps, sorter)
