"""What a command was asked to do, and the classifier for it."""

import random
from dataclasses import dataclass, replace

from zorse import Class, Classifier, ZorseError, load, progress
from zorse.classes import checked
from zorse.classes.wording import spoken
from zorse.classifier.saving import KINDS
from zorse.cli import options
from zorse.encoders.encoded import Encoded
from zorse.inputs import labelled
from zorse.inputs.source import Source

ADAPT_ITEMS = 2000  # more teach little, and cost as much as classifying them


@dataclass(frozen=True, kw_only=True)
class Job:
    labels: options.Labels = None
    class_file: options.ClassFile = None
    saved: options.Saved = None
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

    def check_destinations(self) -> None:
        """Refuse now what would otherwise fail, or destroy something, after the work."""
        given = (self.input, self.class_file, self.examples, self.calibrate, self.vocabulary)
        read = [path for path in given if path and path.exists()]
        if self.output and self.save and self.output.resolve() == self.save.resolve():
            raise ZorseError("-o and --save name the same file.")
        for path in filter(None, (self.output, self.save)):
            if not path.parent.is_dir() or path.is_dir():
                raise ZorseError(f"Cannot write {path}: it must be a file in a folder that exists.")
            if path.exists() and any(map(path.samefile, read)):
                raise ZorseError(f"{path} is an input of this command. Write to another file.")
            if path.exists() and not self.overwrite:
                raise ZorseError(f"{path} exists. Choose another name, or add --overwrite.")

    def classifier(self, kind: str, source: Source) -> tuple[Classifier, dict[int, Encoded]]:
        """The classifier, taught as asked, and by position the items that adapting has encoded."""
        examples, checks = (
            path and labelled.read(kind, path, self.columns or [], self.encoding)
            for path in (self.examples, self.calibrate)
        )
        classifier = (
            self._saved(kind) if self.saved else self._new(kind, examples[1] if examples else [])
        )
        classifier.prepare()
        encoded = _adapt(classifier, source) if self.adapt else {}
        if examples:
            classifier.fit(*examples)
        if checks:
            classifier.calibrate(*checks)
        return classifier, encoded

    def _saved(self, kind: str) -> Classifier:
        if self.labels or self.class_file or self.models or self.template or self.multi_label:
            raise ZorseError(
                "--classifier brings its own classes, model, template and --multi-label."
            )
        classifier = load(self.saved or "", self.device)
        if classifier.kind != kind:
            raise ZorseError(f"{self.saved} is for the command zorse {classifier.kind}.")
        return classifier.set_params(
            unknown=classifier.unknown or self.unknown, exact=classifier.exact or self.exact
        )

    def _new(self, kind: str, example_labels: list[str]) -> Classifier:
        classes = [Class(name) for name in self.labels or []]
        if self.class_file:
            from zorse.classes import files

            classes += files.read(self.class_file, self.encoding)
            if kind == "image":  # an example's path starts at the class file
                classes = [
                    replace(c, examples=[self.class_file.parent / e for e in c.examples])
                    for c in classes
                ]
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
            model=self.models or None,
            multi_label=self.multi_label,
            unknown=self.unknown,
            template=self.template,
            device=self.device,
            exact=self.exact,
        )


def _adapt(classifier: Classifier, source: Source) -> dict[int, Encoded]:
    if not source.count:
        raise ZorseError(
            "--adapt reads the items twice, so they must come from files or arguments."
        )
    chosen = set(random.Random(0).sample(range(source.count), min(source.count, ADAPT_ITEMS)))
    entries = [entry for number, entry in enumerate(source.entries()) if number in chosen]
    batches = classifier.batches([entry.item for entry in entries])
    encoded = Encoded.join(list(progress.counted("Adapting", batches, len(entries))))
    classifier.adapt(encoded[~encoded.empty()])
    return dict(zip(sorted(chosen), encoded, strict=True))
