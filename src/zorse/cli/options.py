"""The options that the commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option


def _in(panel: str, *names: str, help: str, **more: Any) -> Any:
    return Option(*names, help=help, rich_help_panel=panel, **more)


Labels = Annotated[
    list[str] | None,
    _in("Classes", "-l", "--label", help="A class's name. Repeat it for each class."),
]
ClassFile = Annotated[
    Path | None,
    _in("Classes", "-c", "--classes", help="A name a line, YAML, or a table of attributes."),
]
Saved = Annotated[Path | None, _in("Classes", "--classifier", help="A file that --save wrote.")]
WordVectors = Annotated[
    Path | None,
    _in("Classes", "--semantics", help="Word vectors for classes added to a trained classifier."),
]
Unseen = Annotated[
    Path | None, _in("Classes", "--unseen", help="The unseen classes' names, one a line.")
]
MultiLabel = Annotated[
    bool, _in("Classes", "--multi-label", help="Any number of classes may apply.")
]
Unknown = Annotated[
    bool, _in("Classes", "--unknown", help="Give no label to an item that fits no class.")
]
Template = Annotated[
    str | None, _in("Classes", "--template", help='The sentence for a name: "a drawing of {}".')
]

Input = Annotated[
    Path | None,
    _in(
        "Input",
        "-i",
        "--input",
        help="A table, a list, a folder, or - for texts on standard input.",
    ),
]
Columns = Annotated[
    list[str] | None,
    _in("Input", "--column", help="The items' column. Several text columns are joined."),
]
Kind = Annotated[
    Literal["text", "image"] | None,
    _in("Input", "--kind", help="What the items are, if the input does not show it."),
]
Encoding = Annotated[str | None, _in("Input", "--encoding", help="Of text files, if not UTF-8.")]

Examples = Annotated[
    Path | None,
    _in("Learning", "--examples", help="A folder for each class, or a table with a label column."),
]
Adapt = Annotated[bool, _in("Learning", "--adapt", help="Learn from the unlabelled items first.")]
Calibrate = Annotated[
    Path | None,
    _in(
        "Learning",
        "--calibrate",
        help="Labelled items to fit probabilities to, laid out as --examples.",
    ),
]
Save = Annotated[Path | None, _in("Learning", "--save", help="Keep the classifier in this file.")]

Output = Annotated[
    Path | None, _in("Output", "-o", "--output", help="A .csv, .jsonl or .parquet file.")
]
Top = Annotated[int, _in("Output", "--top", help="How many classes to list for each item.", min=1)]
Coverage = Annotated[
    float | None,
    _in("Output", "--coverage", help="Add sets that hold the truth this often, such as 0.9."),
]
Explain = Annotated[bool, _in("Output", "--explain", help="Say why.")]
Vocabulary = Annotated[
    Path | None,
    _in("Output", "--vocabulary", help="Words for --explain to describe items in, one a line."),
]
HeatMaps = Annotated[
    Path | None,
    _in("Output", "--heat-maps", help="A folder for pictures of what decided each image."),
]
SortInto = Annotated[
    Path | None,
    _in("Output", "--sort-into", help="A folder to fill with a folder of links for each class."),
]
Copy = Annotated[bool, _in("Output", "--copy", help="Fill --sort-into with copies, not links.")]
Report = Annotated[Path | None, _in("Output", "--report", help="Write an HTML page of charts.")]
Json = Annotated[bool, _in("Output", "--json", help="Print JSON, not a table.")]
Overwrite = Annotated[
    bool, _in("Output", "--overwrite", help="Replace files that exist. Inputs never are.")
]

Models = Annotated[
    list[str] | None,
    _in(
        "Model",
        "--model",
        help='A Hub name, a folder or, for texts, "multilingual". Texts take several.',
    ),
]
Device = Annotated[str | None, _in("Model", "--device", help="cpu, cuda, cuda:N or mps.")]
Exact = Annotated[bool, _in("Model", "--exact", help="Take no shortcut.")]
Threads = Annotated[int | None, _in("Model", "--threads", help="Cores to use.", min=1)]
Ray = Annotated[
    str | None, _in("Model", "--ray", help='Run on the Ray cluster at this address, or "auto".')
]


def gathered(into: type) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Show Typer a dataclass's fields in place of a command's `**shared`."""

    def decorate(command: Any) -> Any:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        shared = inspect.signature(into).parameters.values()
        command.__signature__ = inspect.Signature([*own, *shared])
        command.__annotations__ |= into.__annotations__
        return command

    return decorate
