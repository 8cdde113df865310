"""A report's figures, each as SVG."""

import io
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any
from warnings import catch_warnings

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from zorse.directions import unit
from zorse.evaluate import metrics
from zorse.evaluate.outcomes import NONE, Outcomes
from zorse.evaluate.trade_off import TradeOff

SEEN, UNSEEN = "#2563eb", "#ea580c"
MOST_CLASSES = 250  # in a confusion matrix; the worst are shown
_STYLE: Any = {
    "text.parse_math": False,  # a class may be called "$5 to $10"
    "svg.fonttype": "none",  # the browser has fonts for every script
    "svg.hashsalt": "zorse",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
}


def _chart(draw: Callable[..., None]) -> Callable[..., bytes]:
    @wraps(draw)
    def svg(*arguments: Any) -> bytes:
        with matplotlib.rc_context(_STYLE), catch_warnings(action="ignore"):
            figure, file = Figure((5, 3.6)), io.BytesIO()
            draw(figure.subplots(), *arguments)
            figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
        return file.getvalue()

    return svg


def _short(name: str) -> str:
    text = "".join(c if c.isprintable() else " " for c in name)
    return text if len(text) <= 28 else text[:27] + "…"


@_chart
def confusion(axes: Any, outcomes: Outcomes, places: int) -> None:
    count, member = len(outcomes.classes), outcomes.truth != NONE
    sizes = np.bincount(outcomes.truth[member], minlength=count)
    missed = np.bincount(outcomes.truth[member], ~outcomes.within(places)[member], count)
    shown = np.sort(np.argsort(-missed / np.maximum(sizes, 1), kind="stable")[:MOST_CLASSES])
    slots = np.full(count + 1, len(shown))  # a class that is not shown, or none
    slots[shown] = np.arange(len(shown))
    table = np.zeros((len(shown) + 1, len(shown) + 1))
    np.add.at(table, (slots[outcomes.predicted[member]], slots[outcomes.truth[member]]), 1)
    names = [_short(outcomes.classes[column]) for column in shown]
    table, rows = np.vstack([table[:, :-1], missed[shown]]), [*names, "none of these"]
    rows.append(f"not in the top {places}")
    if not table[-2].any():
        table, rows = np.delete(table, -2, 0), [*names, rows[-1]]

    cell = float(np.clip(8 / len(rows), 0.1, 0.5))  # inches
    axes.figure.set_layout_engine("none")
    side, margin = cell * np.array([len(names), len(rows)]), 0.5 + 0.07 * max(map(len, rows))
    axes.figure.set_size_inches(*(whole := side + margin + 0.1))
    axes.set_position([*(margin / whole), *(side / whole)])
    shares = table / np.maximum(sizes[shown], 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    size = min(9, 62 * cell)
    axes.set_xticks(range(len(names)), names, rotation=90, size=size)
    axes.set_yticks(range(len(rows)), rows, size=size)
    axes.axhline(len(rows) - 1.5, color="black", linewidth=0.8)
    axes.set(xlabel="true class", ylabel="prediction")
    for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
        for label, column in zip(labels, shown, strict=False):
            if outcomes.seen is not None and not outcomes.seen[column]:
                label.set_color(UNSEEN)
    for row, column in np.argwhere(table) if len(rows) <= 45 else ():
        colour = "white" if shares[row, column] > 0.5 else "black"
        text = f"{table[row, column]:.0f}"
        axes.text(column, row, text, ha="center", va="center", color=colour, size=min(9, 40 * cell))


@_chart
def reliability(axes: Any, outcomes: Outcomes) -> None:
    table = metrics.reliability(outcomes)(np.ones(len(outcomes.truth)))
    sizes, claimed, earned = table[:, table[0] > 0]
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.plot(claimed, earned, color=SEEN)
    axes.scatter(claimed, earned, 10 + 200 * sizes / sizes.max(), SEEN)
    axes.set(xlabel="score", ylabel="share right")


@_chart
def trade_off(axes: Any, curves: Mapping[str, TradeOff]) -> None:
    axes.figure.set_size_inches(5, 3.6 + 0.09 * len(curves))
    axes.set_prop_cycle(color=matplotlib.colormaps["tab20" if len(curves) > 10 else "tab10"].colors)  # type: ignore[attr-defined]
    for name, curve in curves.items():
        step = max(1, len(curve.seen) // 400)
        (line,) = axes.plot(100 * curve.unseen[::step], 100 * curve.seen[::step], label=name)
        used = curve.place(0)
        axes.plot(100 * curve.unseen[used], 100 * curve.seen[used], "o", color=line.get_color())
    axes.set(xlabel="unseen accuracy", ylabel="seen accuracy", xlim=(0, 101), ylim=(0, 101))
    axes.figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=8)


@_chart
def losses(axes: Any, history: Mapping[str, np.ndarray]) -> None:
    for name, values in history.items():
        axes.plot(np.arange(1, len(values) + 1), values, ".-", label=name)
    axes.set(xlabel="epoch", ylabel="loss")
    axes.locator_params("x", integer=True)
    axes.legend(frameon=False)


@_chart
def search(axes: Any, tried: Sequence[tuple[Mapping[str, Any], float]]) -> None:
    *others, last = tried[0][0]
    lines: dict[str, list[tuple[str, float]]] = {}
    for settings, merit in tried:
        name = ", ".join(f"{key} {settings[key]}" for key in others)
        lines.setdefault(name, []).append((str(settings[last]), merit))
    for name, points in lines.items():
        axes.plot(*zip(*points, strict=True), ".-", label=name)
    axes.set(xlabel=last, ylabel="validation score")
    if others:
        axes.figure.legend(loc="outside right center", frameon=False, fontsize=8)


@_chart
def class_map(axes: Any, names: Sequence[str], vectors: np.ndarray, seen: np.ndarray) -> None:
    centred = unit(vectors) - unit(vectors).mean(0)
    left, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    places = np.column_stack([left * lengths, np.zeros(len(names))])[:, :2]
    axes.figure.set_size_inches(*np.array([1, 0.62]) * np.clip(5 + len(names) / 8, 6, 11))
    for side, colour, mark, title in ((seen, SEEN, "o", "seen"), (~seen, UNSEEN, "^", "unseen")):
        axes.scatter(*places[side].T, color=colour, marker=mark, label=title)
    # Unseen classes are named first, and a name that would cover another is left out.
    spread = (places - places.min(0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    spread *= axes.figure.get_size_inches() / [1.8, 0.18]
    named: list[int] = []
    for column in np.argsort(seen, kind="stable"):
        if (np.abs(spread[named] - spread[column]) > 1).any(1).all():
            named.append(column)
            offset = {"xytext": (5, 2), "textcoords": "offset points"}
            axes.annotate(_short(names[column]), places[column], size=8, **offset)
    axes.set(xticks=[], yticks=[])
    axes.margins(0.12)
    axes.figure.legend(loc="outside upper center", ncols=2, frameon=False)
