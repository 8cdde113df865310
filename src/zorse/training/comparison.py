"""Methods side by side on the test's items, with classification by name for scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from zorse.classifier.kinds import KINDS
from zorse.decision import softmax
from zorse.encoders.encoded import Encoded
from zorse.errors import ZorseError
from zorse.evaluate import metrics
from zorse.evaluate.outcomes import Outcomes
from zorse.evaluate.trade_off import TradeOff
from zorse.training.candidates import candidates, swept
from zorse.training.dataset import Dataset, View
from zorse.training.protocol import Trial, best_trial

SHOTS = 4
BY_NAME = "by name"
PRETRAINED = (
    'A pretrained encoder has probably met the "unseen" classes, so the results by name are not '
    "zero-shot in the strict sense. To a lesser degree that holds for its features too."
)


@dataclass(frozen=True)
class Run:
    """One seed's answers on its test."""

    outcomes: Outcomes
    curve: TradeOff | None
    figures: dict[str, float]
    trial: Trial | None = None


@dataclass(frozen=True)
class Result:
    """One method on one kind of features, over the seeds."""

    name: str
    features: str
    runs: list[Run] = field(repr=False)

    @property
    def figures(self) -> dict[str, float]:
        """Means over the seeds, in points."""
        return self._over_seeds(np.mean)

    @property
    def deviations(self) -> dict[str, float]:
        return self._over_seeds(np.std)

    def _over_seeds(self, statistic: Any) -> dict[str, float]:
        names = self.runs[0].figures
        return {name: float(statistic([run.figures[name] for run in self.runs])) for name in names}


def _run(
    data: Dataset, rows: np.ndarray, logits: np.ndarray, offset: float, trial: Trial | None
) -> Run:
    if not len(rows):
        raise ZorseError("No item is left to test on. Give each class two items or more.")
    truth, items = data.y[rows], data.items and [data.items[row] for row in rows]
    outcomes = Outcomes.of(data.names, truth, softmax(logits), data.seen, data.kind, items)
    figures, curve = metrics.figures(outcomes), None
    if trial:
        figures["validation"] = trial.choice.merit
    if "unseen" in figures and "seen" in figures:
        curve = TradeOff(logits, truth, data.seen)
        figures["zero-shot"] = 100 * curve.zero_shot
        figures["harmonic mean, no offset"] = 100 * curve.harmonic_at(-offset)
    return Run(outcomes, curve, figures, trial)


def tested(data: Dataset, trial: Trial, seed: int) -> Run:
    rows, trained = np.flatnonzero(~data.training(seed)), trial.trained
    logits = trained.evidence(trial.view.points[rows], trial.view.semantics, data.seen).logits
    return _run(data, rows, logits, trained.sharpness * trained.offset, trial)


def _baselines(data: Dataset, view: View, seeds: Sequence[int]) -> list[Result]:
    """zorse's own classifier, by name and with a few examples of each seen class."""
    if data.items is None or view.models[0].kind == "backbone":
        return []
    model = view.models[0].pinned if data.kind == "image" else None
    plain = [c if not c.attributes else type(c)(c.name, c.descriptions) for c in data.classes]
    classifier = KINDS[data.kind](plain, model=model, device=data.device, exact=data.exact)
    if data.kind == "image":
        encoded = Encoded(view.points, classifier.encoder.identity)
    else:
        encoded = classifier.encode(data.items)

    def run(seed: int, shots: int) -> Run:
        training = data.training(seed)
        drawn = np.random.default_rng(seed).permutation(np.flatnonzero(training))
        taught = np.concatenate([drawn[data.y[drawn] == c][:shots] for c in np.unique(data.y)])
        classifier.fit(encoded[taught], [data.names[column] for column in data.y[taught]])
        rows = np.flatnonzero(~training)
        return _run(data, rows, np.log(classifier.predict_proba(encoded[rows]) + 1e-300), 0, None)

    ways = {BY_NAME: 0, f"{BY_NAME}, {SHOTS} examples": SHOTS}
    title = view.name if data.kind == "image" else "default"
    return [Result(name, title, [run(s, shots) for s in seeds]) for name, shots in ways.items()]


def compare(
    data: Dataset,
    methods: Any = "all",
    *,
    settings: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    seeds: Sequence[int] = (0,),
) -> list[Result]:
    """A result for each method and kind of features, all on the same splits.

    methods, settings: as for `train`.
    sweep: values to try for some settings; each combination gets a result of its own.
    """
    choices = swept(candidates(methods, settings), sweep or {})
    results = [
        Result(
            each.name,
            view.name,
            [tested(data, best_trial(data, [each], [view], seed), seed) for seed in seeds],
        )
        for view, each in product(data.views, choices)
    ]
    views = [] if sweep else data.views[:1] if data.kind == "text" else data.views
    return results + [result for view in views for result in _baselines(data, view, seeds)]


def favourite(results: Sequence[Result]) -> Result:
    """The one that validation picks."""
    return max(results, key=lambda result: result.figures.get("validation", -1))
