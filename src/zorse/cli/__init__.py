"""The command line: a thin shell over the library."""

import atexit
import gc
import os
import sys
import warnings

import typer

from zorse.cli import commands, embed, evaluate, serve, training
from zorse.errors import MissingExtra, ZorseError

app = typer.Typer(
    help="Sort texts and images into classes that have no training examples.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    commands.text,
    commands.image,
    embed.embed,
    evaluate.evaluate,
    training.train,
    training.compare,
    serve.serve,
):
    app.command()(command)


def main() -> None:
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own hoards memory
    gc.set_threshold(100_000)  # rows come by the thousand, and hold no cycles
    atexit.register(gc.freeze)  # freeing the models piece by piece would add half a second
    warnings.formatwarning = lambda message, *_, **__: f"zorse: {message}\n"
    try:
        app()
    except (ZorseError, MissingExtra) as error:
        _fail(str(error))
    except OSError as error:
        place = f" ({os.fsdecode(error.filename)})" if error.filename else ""
        _fail(f"{error.strerror or error}{place}.")
    except MemoryError:
        _fail("Out of memory.")


def _fail(message: str) -> None:
    print("zorse:", "".join(c if c.isprintable() else " " for c in message), file=sys.stderr)
    sys.exit(2)
