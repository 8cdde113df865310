"""A comparison as tables, JSON and a report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from zorse.evaluate import metrics
from zorse.training.comparison import BY_NAME, PRETRAINED, Result, favourite
from zorse.training.dataset import Dataset

SHOWN = (
    "validation", "zero-shot", "seen", "unseen", "harmonic mean", "harmonic mean, no offset",
    "unseen top-3", "unseen top-5",
)  # fmt: skip


def _settings(result: Result) -> list[dict[str, Any]]:
    return [run.trial.choice.settings for run in result.runs if run.trial]


def table(results: Sequence[Result]) -> list[list[str]]:
    names = [name for name in SHOWN if name in results[0].figures]

    def cell(result: Result, name: str) -> str:
        if name not in result.figures:
            return ""
        spread = f" ±{result.deviations[name]:.1f}" if len(result.runs) > 1 else ""
        return f"{result.figures[name]:.1f}{spread}"

    rows = [[r.name, r.features, *(cell(r, name) for name in names)] for r in results]
    return [["method", "features", *names], *rows]


def notes(data: Dataset, results: Sequence[Result]) -> list[str]:
    best, seen = favourite(results), int(data.seen.sum())
    chosen = ", ".join(f"{key}={value}" for key, value in _settings(best)[0].items())
    told = [
        f"{seen} seen and {len(data.seen) - seen} unseen classes. Figures are mean per-class "
        f"accuracy in points, on {len(best.runs[0].outcomes.truth):,} test items"
        + (f": means and deviations of {len(best.runs)} seeds." if len(best.runs) > 1 else "."),
        f"Validation on held-out seen classes picks {best.name} on {best.features}"
        + (f", with {chosen}." if chosen else "."),
    ]
    return told + [PRETRAINED] * any(result.name == BY_NAME for result in results)


def records(results: Sequence[Result]) -> list[dict[str, Any]]:
    return [
        {
            "method": result.name,
            "features": result.features,
            "picked": result is favourite(results),
            "figures": result.figures,
            "deviations": result.deviations,
            "settings": _settings(result),
        }
        for result in results
    ]


def write_report(data: Dataset, results: Sequence[Result], path: Path) -> None:
    from zorse.evaluate import charts
    from zorse.evaluate.report import Report

    best = favourite(results)
    run, report = best.runs[0], Report("Zero-shot methods", notes(data, results))
    assert run.trial
    estimates = metrics.table(metrics.estimates(run.outcomes))
    report.notes.append(f"The charts are of {best.name}'s first seed, unless they name others.")
    report.tables.append(("Results", table(results)))
    report.details.append((f"{best.name} in full", estimates))

    alike = [r for r in results if r.features == best.features]
    if curves := {r.name: curve for r in alike if (curve := r.runs[0].curve)}:
        caption = "Each line runs through all offsets. Its dot is the one that validation chose."
        report.chart("Seen against unseen", caption, charts.trade_off(curves))
    if len(run.trial.choice.tried) > 1:
        caption = "The mean of zero-shot accuracy and harmonic mean, on held-out seen classes."
        report.chart("Validation", caption, charts.search(run.trial.choice.tried))
    for result in alike:
        trial = result.runs[0].trial
        if trial and (history := getattr(trial.trained.method, "history_", None)):
            report.chart(f"Training: {result.name}", "The last fit.", charts.losses(history))
    drawn = charts.class_map(data.names, run.trial.view.semantics, data.seen)
    report.chart("Class vectors", "The semantics' first two principal axes.", drawn, wide=True)
    report.describe(run.outcomes)
    report.write(path)
