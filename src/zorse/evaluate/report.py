"""One self-contained HTML page."""

import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from zorse import files
from zorse.encoders import pictures
from zorse.errors import ZorseError
from zorse.evaluate import charts
from zorse.evaluate.outcomes import NONE, Outcomes, Taggings

MISTAKES, MISTAKES_OF_A_KIND, PAIRS = 24, 3, 12
Cells = Sequence[Sequence[Any]]  # the first row is the header


def _address(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


@dataclass
class Report:
    title: str
    notes: list[str] = field(default_factory=list)
    tables: list[tuple[str, Cells]] = field(default_factory=list)
    figures: list[dict[str, Any]] = field(default_factory=list)
    details: list[tuple[str, Cells]] = field(default_factory=list)
    mistakes: list[dict[str, Any]] = field(default_factory=list)

    def chart(self, title: str, caption: str, svg: bytes, wide: bool = False) -> None:
        self.figures.append(
            {"title": title, "caption": caption, "image": _address(svg, "svg+xml"), "wide": wide}
        )

    def describe(self, outcomes: Outcomes | Taggings, folder: Path = Path()) -> None:
        """Add what any predictions allow. Images are looked for in `folder` too."""
        self.details.append(("By class", _by_class(outcomes)))
        if isinstance(outcomes, Taggings):
            return
        if not np.isnan(outcomes.confidence).all():
            caption = "Scores that can be trusted lie on the diagonal. Larger dots hold more items."
            self.chart("Reliability", caption, charts.reliability(outcomes))
        most = min(outcomes.ranked.shape[1], len(outcomes.classes) - 1)
        places = max(k for k in (1, 3, 5) if k <= max(1, most))
        caption = "Each column is shaded by its shares. Unseen classes, if known, are in orange."
        self.chart("Confusion matrix", caption, charts.confusion(outcomes, places), wide=True)

        names = [*outcomes.classes, "none of these"]
        wrong = np.flatnonzero(outcomes.predicted != outcomes.truth)
        pairs: Counter[tuple[str, str]] = Counter()
        for row in wrong[np.argsort(-outcomes.confidence[wrong], kind="stable")]:
            pair = (names[outcomes.truth[row]], names[outcomes.predicted[row]])
            pairs[pair] += 1
            wanted = pairs[pair] <= MISTAKES_OF_A_KIND and len(self.mistakes) < MISTAKES
            if wanted and outcomes.items:
                shown = _shown(outcomes.kind, outcomes.items[row], folder)
                self.mistakes.append(shown | {"pair": pair, "score": outcomes.confidence[row]})
        if pairs:
            common = [(*pair, count) for pair, count in pairs.most_common(PAIRS)]
            self.details.append(("Most confused", [("truth", "prediction", "items"), *common]))

    def write(self, path: Path) -> None:
        pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
        with files.atomic(path) as file:
            file.write(
                pages.get_template("report.html").render(vars(self)).encode(errors="replace")
            )


def _shown(kind: str, item: Any, folder: Path) -> dict[str, str]:
    text = str(item) if isinstance(item, str | Path) else ""
    if kind == "text":
        return {"text": "".join(getattr(item, "texts", text))[:300]}
    try:
        place = folder / text if text and not Path(text).exists() else item
        return {"image": _address(pictures.thumbnail(place), "jpeg"), "name": Path(text).name}
    except ZorseError:
        return {"text": text}


def _by_class(outcomes: Outcomes | Taggings) -> Cells:
    count, truth, predicted = len(outcomes.classes), outcomes.truth, outcomes.predicted
    if isinstance(outcomes, Taggings):
        sizes, claimed, right = (each.sum(0) for each in (truth, predicted, truth & predicted))
    else:
        chosen = (truth, predicted, truth[truth == predicted])
        sizes, claimed, right = (np.bincount(each[each != NONE], None, count) for each in chosen)
    recall, precision = (100 * right / np.maximum(each, 1) for each in (sizes, claimed))
    rows = [
        (outcomes.classes[c], sizes[c], f"{recall[c]:.1f}", f"{precision[c]:.1f}")
        for c in np.argsort(recall, kind="stable")
        if sizes[c]
    ]
    return [("class", "items", "recall", "precision"), *rows]
