"""Labelled sets on disk, and the command line that the benchmarks share.

--data holds text/<set>/{labels.txt,test.csv,train.csv} and images/<set>/images/<class>/.
"""

import argparse
import csv
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, recall_score

import zorse

SETS = {
    "text": [
        "ag_news", "banking77", "clinc150", "dbpedia14", "sib200_en", "snips", "sst2", "trec6",
        "tweeteval_emotion", "tweeteval_sentiment",
    ],
    "image": ["food101", "cifar100", "cub_subset", "food_paper_64px", "imagenet_sample"],
}  # fmt: skip
CLASSIFIERS = {"text": zorse.TextClassifier, "image": zorse.ImageClassifier}


@dataclass
class Labelled:
    kind: str
    folder: Path
    classes: list[str]
    test: list[tuple[str, str]]
    spare: dict[str, list[str]]  # each class's items that are not in `test`
    unlabelled: list[str]

    @property
    def name(self):
        return self.folder.name

    @property
    def items(self):
        return [item for item, _ in self.test]

    @property
    def truth(self):
        return np.array([label for _, label in self.test], object)

    def classifier(self, classes=None, **options):
        return CLASSIFIERS[self.kind](classes or self.classes, **options)

    def examples(self, shots, classes=None):
        pairs = [(item, c) for c in classes or self.classes for item in self.spare[c][:shots]]
        return [item for item, _ in pairs], [label for _, label in pairs]

    def accuracy(self, predicted):
        """Macro-F1 for texts and mean per-class accuracy for images, in points."""
        truth = self.truth[: len(predicted)]
        metric = f1_score if self.kind == "text" else recall_score
        return 100 * metric(truth, predicted, labels=np.unique(truth), average="macro")


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file)]


def load(root, kind, name):
    """The first 300 texts, or about 600 images spread over the classes."""
    if kind == "text":
        folder = root / "text" / name
        classes = (folder / "labels.txt").read_text(encoding="utf-8").splitlines()
        test = [row for row in rows(folder / "test.csv") if row[1]]
        train = rows(folder / "train.csv") if (folder / "train.csv").exists() else []
        spare = {c: [text for text, label in train if label == c] for c in classes}
        return Labelled(kind, folder, classes, test[:300], spare, [text for text, _ in test[:1500]])

    folder = root / "images" / name
    places = sorted((folder / "images").iterdir())
    files = {p.name.replace("_", " "): [str(f) for f in sorted(p.iterdir())] for p in places}
    each = max(1, 600 // len(files))
    test = [(path, c) for c, paths in files.items() for path in paths[:each]]
    spare = {c: paths[each:][::-1] for c, paths in files.items()}
    return Labelled(kind, folder, list(files), test, spare, [path for path, _ in test])


@dataclass
class Request:
    root: Path
    kinds: list[str]
    names: list[str] | None

    def sets(self, *kinds):
        """The sets asked for, of these kinds or of both."""
        for kind in self.kinds:
            for name in (self.names or SETS[kind]) if kind in (kinds or SETS) else []:
                if (self.root / ("text" if kind == "text" else "images") / name).is_dir():
                    yield load(self.root, kind, name)


def report(name, **figures):
    cells = (
        f"{k} {v:.2f}" if isinstance(v, float | np.floating) else f"{k} {v}"
        for k, v in figures.items()
    )
    print(f"{name:22}", *cells, sep="  ", flush=True)


def main(description, *benchmarks):
    named = {each.__name__.replace("_", "-"): each for each in benchmarks}
    listing = "\n".join(f"  {name}: {each.__doc__}" for name, each in named.items())
    parser = argparse.ArgumentParser(
        description=description, epilog=listing, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("benchmarks", nargs="+", choices=named)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--kind", choices=SETS)
    parser.add_argument("--sets", nargs="+")
    asked = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in asked.benchmarks:
        print(f"# {name}", flush=True)
        named[name](Request(asked.data, [asked.kind] if asked.kind else list(SETS), asked.sets))
