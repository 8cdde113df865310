"""`zorse embed`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from zorse import threads
from zorse.cli import options
from zorse.errors import ZorseError
from zorse.inputs import images, kinds, texts
from zorse.outputs import destinations


def embed(
    output: Annotated[Path, Option("-o", "--output", help="A .parquet file.")],
    items: Annotated[list[Path] | None, Argument(metavar="[FILES OR FOLDERS]...")] = None,
    input: options.Input = None,
    columns: options.Columns = None,
    kind: options.Kind = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    model_names: options.Models = None,
    device: options.Device = None,
    exact: options.Exact = False,
    cores: options.Threads = None,
) -> None:
    """Write items' vectors, from which any classes can then be tried without encoding again.

    zorse embed photos/ -o vectors.parquet

    zorse image vectors.parquet -l cat -l dog -o sorted.csv
    """
    from zorse.jobs import embedding

    threads.limit(cores)
    paths = [*(items or []), *filter(None, [input])]
    if not paths or (input and items):
        raise ZorseError("Give the items either as arguments or with -i.")
    if output.suffix.lower() != ".parquet":
        raise ZorseError(f"Cannot write {output}: vectors go in a .parquet file.")
    destinations.check([output], paths, True)
    chosen = kind or kinds.kind_of(paths[0], encoding)
    if chosen == "image" and items and (len(items) > 1 or not images.is_listing(items[0])):
        source = images.from_paths(items)
    elif len(paths) > 1:
        raise ZorseError("Texts come from one table, list or folder.")
    else:
        source = (texts if chosen == "text" else images).from_path(
            paths[0], columns or [], encoding
        )
    unreadable = embedding.run(
        chosen, source, output, overwrite=overwrite, model=model_names, device=device, exact=exact
    )
    raise Exit(1 if unreadable else 0)
