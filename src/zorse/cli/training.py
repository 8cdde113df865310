"""`zorse train` and `zorse compare`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from zorse import ZorseError, tables, threads
from zorse.cli import options
from zorse.errors import extra
from zorse.inputs import arrays, kinds, labelled
from zorse.outputs import destinations

if TYPE_CHECKING:
    from zorse.training import Dataset, Result

Data = Annotated[
    Path,
    Argument(help="A folder for each class, a labelled table, .npz features or xlsa17's folder."),
]
METHODS = "eszsl, sae, label-activating, dap, iap, conse, ale, projection, gan, food-paper or all."


def _value(text: str) -> Any:
    try:
        return json.loads(text.lower().replace("none", "null"))
    except ValueError:
        try:
            return float(text)
        except ValueError:
            return text


def _pairs(given: Sequence[str] | None) -> dict[str, str]:
    if bare := [pair for pair in given or () if "=" not in pair]:
        raise ZorseError(f"A setting is written name=value, not {bare[0]!r}.")
    return {p.partition("=")[0].strip().replace("-", "_"): p.partition("=")[2] for p in given or ()}


@dataclass(frozen=True, kw_only=True)
class Study:
    semantics: Annotated[
        Path | None,
        Option(help="Attributes, word vectors or descriptions. By default, the names embedded."),
    ] = None
    unseen: options.Unseen = None
    seen: Annotated[Path | None, Option(help="The seen classes, if not all the others.")] = None
    methods: Annotated[list[str] | None, Option("--method", help=METHODS)] = None
    features: Annotated[
        list[str] | None,
        Option(help="siglip, vgg16, or a model's name or folder. Repeat it to try several."),
    ] = None
    fixed: Annotated[
        list[str] | None, Option("--set", help="A setting that is not searched: epochs=20.")
    ] = None
    seed: Annotated[int, Option(help="Of the splits and the methods.", min=0)] = 0
    kind: options.Kind = None
    columns: options.Columns = None
    encoding: options.Encoding = None
    report: options.Report = None
    as_json: options.Json = False
    overwrite: options.Overwrite = False
    device: options.Device = None
    exact: options.Exact = False
    threads: options.Threads = None

    @property
    def settings(self) -> dict[str, Any]:
        return {name: _value(text) for name, text in _pairs(self.fixed).items()}

    def dataset(self, path: Path, save: Path | None = None) -> "Dataset":
        from zorse.training import Dataset

        threads.limit(self.threads)
        read = [path, self.semantics, self.unseen, self.seen]
        destinations.check([save, self.report], read, self.overwrite)
        if self.report:
            with extra("plot"):
                import zorse.evaluate.report  # noqa: F401 - so that it shows before the work
        unseen, seen = (
            tables.names(p, self.encoding) if p else None for p in (self.unseen, self.seen)
        )
        if [] in (unseen, seen):
            raise ZorseError(f"{self.unseen if unseen == [] else self.seen} names no class.")
        common: dict[str, Any] = {"seen": seen, "device": self.device, "encoding": self.encoding}
        if arrays.holds_arrays(path):
            if save or self.features:
                raise ZorseError(f"{path} has no encoder, which --save and --features need.")
            given = arrays.read(path)
            common |= {"semantics": self.semantics or given.semantics, "tested": given.tested}
            return Dataset(given.features, given.labels, unseen=unseen or given.unseen, **common)

        kind = self.kind or kinds.kind_of(path, self.encoding)
        items, labels, encoded_by = labelled.read(kind, path, self.columns or [], self.encoding)
        common |= {"features": self.features if self.features else [encoded_by], "kind": kind}
        return Dataset(
            items, labels, semantics=self.semantics, unseen=unseen, exact=self.exact, **common
        )

    def tell(self, data: "Dataset", results: "Sequence[Result]") -> None:
        from zorse.outputs import terminal
        from zorse.training import reporting

        if self.as_json:
            print(json.dumps(reporting.records(results), indent=1))
        else:
            terminal.figures(reporting.table(results), reporting.notes(data, results))
        if self.report:
            reporting.write_report(data, results, self.report)


@options.gathered(Study)
def train(path: Data, save: options.Save = None, **shared: Any) -> None:
    """Train on the seen classes, choosing on some of them that are held out, and then test.

    zorse train images/ --semantics attributes.csv --unseen unseen.txt --save birds.zorse
    """
    from zorse.training import Result, candidates, comparison, protocol

    study = Study(**shared)
    choices = candidates.candidates(study.methods or candidates.CLOSED_FORMS, study.settings)
    data = study.dataset(path, save)
    trial = protocol.best_trial(data, choices, data.views, study.seed)
    if save:
        trial.classifier(data).save(save)
    run = comparison.tested(data, trial, study.seed)
    study.tell(data, [Result(trial.name, trial.view.name, [run])])


@options.gathered(Study)
def compare(
    path: Data,
    sweep: Annotated[
        list[str] | None, Option(help="A setting's values, each with a row: batch_size=64,128.")
    ] = None,
    seeds: Annotated[int, Option(help="How many seeds to average over.", min=1)] = 1,
    **shared: Any,
) -> None:
    """Run methods side by side on the same splits, beside classification by name.

    zorse compare images/ --semantics attributes.csv --unseen unseen.txt --report report.html

    zorse compare images/ --unseen unseen.txt --method food-paper --sweep optimiser=adam,sgd
    """
    from zorse import training
    from zorse.training.candidates import candidates, swept

    study = Study(**shared)
    values = {name: list(map(_value, text.split(","))) for name, text in _pairs(sweep).items()}
    methods, every = study.methods or "all", range(study.seed, study.seed + seeds)
    swept(candidates(methods, study.settings), values)  # a fault shows before the work
    data = study.dataset(path)
    results = training.compare(data, methods, settings=study.settings, sweep=values, seeds=every)
    study.tell(data, results)
