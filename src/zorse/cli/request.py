"""The options of `zorse text` and `zorse image`, and the classifier that they describe."""

from dataclasses import dataclass, replace
from pathlib import Path

from zorse import Class, Classifier, TrainedClassifier, ZorseError, load, tables
from zorse.classes import checked
from zorse.classes.wording import spoken
from zorse.classifier.kinds import KINDS
from zorse.cli import options
from zorse.fingerprints import checksum
from zorse.inputs import labelled
from zorse.inputs.source import Source
from zorse.jobs.answering import Asked
from zorse.jobs.plan import Plan


@dataclass(frozen=True, kw_only=True)
class Request:
    labels: options.Labels = None
    class_file: options.ClassFile = None
    saved: options.Saved = None
    word_vectors: options.WordVectors = None
    multi_label: options.MultiLabel = False
    unknown: options.Unknown = False
    template: options.Template = None
    input: options.Input = None
    columns: options.Columns = None
    encoding: options.Encoding = None
    examples: options.Examples = None
    adapt: options.Adapt = False
    calibrate: options.Calibrate = None
    save: options.Save = None
    output: options.Output = None
    top: options.Top = 5
    coverage: options.Coverage = None
    explain: options.Explain = False
    vocabulary: options.Vocabulary = None
    overwrite: options.Overwrite = False
    models: options.Models = None
    device: options.Device = None
    exact: options.Exact = False
    threads: options.Threads = None
    ray: options.Ray = None

    @property
    def reads(self) -> list[Path | None]:
        given = (self.input, self.class_file, self.examples, self.calibrate, self.vocabulary)
        return [*given, self.word_vectors]

    def asked(self, heat_maps: Path | None) -> Asked:
        words = tables.names(self.vocabulary, self.encoding) if self.vocabulary else None
        return Asked(self.top, self.coverage, self.explain, words, heat_maps)

    def plan(self, kind: str, source: Source) -> Plan:
        examples, checks = (
            labelled.read(kind, path, self.columns or [], self.encoding) if path else None
            for path in (self.examples, self.calibrate)
        )
        if self.saved:
            classifier = self._saved(kind)
        else:
            classifier = self._new(kind, examples.labels if examples else [], source)
        learnt = checksum(self.saved) if self.saved else None
        return Plan(classifier, learnt, examples, checks, self.adapt)

    def _classes(self, kind: str) -> list[Class]:
        classes = [Class(name) for name in self.labels or []]
        if self.class_file:
            from zorse.classes import files

            classes += files.read(self.class_file, self.encoding)
            if kind == "image":  # an example's path starts at the class file
                folder = self.class_file.parent
                classes = [replace(c, examples=[folder / e for e in c.examples]) for c in classes]
        return classes

    def _saved(self, kind: str) -> Classifier:
        classifier, added = load(self.saved or "", self.device), self._classes(kind)
        trained = classifier if isinstance(classifier, TrainedClassifier) else None
        if self.models or self.template or self.multi_label or (added and not trained):
            raise ZorseError(
                "--classifier brings its own classes, model, template and --multi-label."
            )
        if classifier.kind != kind:
            raise ZorseError(f"{self.saved} is for the command zorse {classifier.kind}.")
        if trained and (added or self.word_vectors):
            trained.add(added or None, self.word_vectors)
        return classifier.set_params(
            unknown=classifier.unknown or self.unknown, exact=classifier.exact or self.exact
        )

    def _new(self, kind: str, example_labels: list[str], source: Source) -> Classifier:
        if self.word_vectors:
            raise ZorseError("--semantics goes with a --classifier that zorse train saved.")
        classes = self._classes(kind)
        if not classes:  # the examples may name them
            names = (
                name
                for label in example_labels
                for name in (label.split("|") if self.multi_label else [label])
            )
            classes = [
                Class(name) for name in {spoken(name): name for name in names if name}.values()
            ]
        if not classes:
            raise ZorseError("There are no classes. Name them with -l, or in a file with -c.")
        return KINDS[kind](
            checked(classes),
            model=self.models or list(source.models) or None,
            multi_label=self.multi_label,
            unknown=self.unknown,
            template=self.template,
            device=self.device,
            exact=self.exact,
        )
