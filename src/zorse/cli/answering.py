"""A group of entries to the columns that zorse adds."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from zorse import Classifier, Crop, Encoded, tables
from zorse.cli.job import Job
from zorse.inputs.source import Entry
from zorse.outputs import answers


class Answerer:
    def __init__(
        self, classifier: Classifier, job: Job, encoded: dict[int, Encoded], heat_maps: Path | None
    ) -> None:
        self._classifier, self._top, self._encoded = classifier, job.top, encoded
        self._heat_maps, self._explain = heat_maps, bool(job.explain or job.vocabulary or heat_maps)
        self._words = tables.names(job.vocabulary, job.encoding) if job.vocabulary else None
        self._place = count()
        calibration = classifier.learnt_.calibration
        self._least = None if job.coverage is None else calibration.least_probability(job.coverage)
        self.columns = answers.columns(
            classifier.multi_label, self._least is not None, self._explain
        )

    def __call__(self, entries: Sequence[Entry]) -> list[tables.Row]:
        batch = self._classifier.read(
            [self._encoded.pop(next(self._place), entry.item) for entry in entries]
        )
        rows = answers.answers(self._classifier.decide(batch), self._top, self._least)
        if self._explain:
            for entry, own, row in zip(entries, batch, rows, strict=True):
                row["explanation"] = None if row["error"] else self._explanation(entry, own)
        return rows

    def _explanation(self, entry: Entry, encoded: Encoded) -> str:
        explanation = self._classifier.explain(
            entry.item if self._heat_maps else encoded, self._words
        )
        if self._heat_maps:
            self._heat_maps.mkdir(parents=True, exist_ok=True)
            stem = Path(entry.item.image if isinstance(entry.item, Crop) else entry.item).stem
            names = (f"{stem}.heat{f'-{n}' if n > 1 else ''}.png" for n in count(1))
            explanation.save(
                next(p for name in names if not (p := self._heat_maps / name).exists())
            )
        return str(explanation)
