"""Items to the columns that zorse adds."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from zorse.classifier.base import Classifier
from zorse.decision import Decisions
from zorse.encoders.encoded import Encoded
from zorse.encoders.pictures import Crop
from zorse.outputs import answers
from zorse.tables import Row


@dataclass(frozen=True)
class Asked:
    """What each answer is to hold."""

    top: int = 5
    coverage: float | None = None
    explain: bool = False
    vocabulary: Sequence[str] | None = None
    heat_maps: Path | None = None


class Answerer:
    def __init__(self, classifier: Classifier, asked: Asked) -> None:
        self.classifier, self.asked = classifier, asked
        calibration, coverage = classifier.learnt_.calibration, asked.coverage
        self._least = None if coverage is None else calibration.least_probability(coverage)
        self.explains = bool(asked.explain or asked.vocabulary or asked.heat_maps)
        self.columns = answers.columns(classifier.multi_label, coverage is not None, self.explains)

    def __call__(self, items: Sequence[Any] | Encoded) -> list[Row]:
        batch = self.classifier.read(items)
        return self.rows(items, batch, self.classifier.decide(batch))

    def rows(self, items: Any, batch: Encoded, decisions: Decisions) -> list[Row]:
        rows = answers.answers(decisions, self.asked.top, self._least)
        if self.explains:
            for item, own, row in zip(items, batch, rows, strict=True):
                row["explanation"] = None if row["error"] else self._explanation(item, own)
        return rows

    def _explanation(self, item: Any, encoded: Encoded) -> str:
        folder = self.asked.heat_maps
        explanation = self.classifier.explain(item if folder else encoded, self.asked.vocabulary)
        if folder:
            heat_map = explanation.heat_map()
            folder.mkdir(parents=True, exist_ok=True)
            stem = Path(item.image if isinstance(item, Crop) else item).stem
            names = (f"{stem}.heat{f'-{n}' if n > 1 else ''}.png" for n in count(1))
            heat_map.save(next(path for name in names if not (path := folder / name).exists()))
        return str(explanation)
