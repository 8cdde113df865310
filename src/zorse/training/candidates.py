"""A method with the settings that validation may choose from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from sklearn.base import clone

from zorse.errors import ZorseError
from zorse.methods import METHODS, Method, ProjectionNet

CLOSED_FORMS = ("eszsl", "sae", "label-activating")
PRESETS = {"food-paper": ProjectionNet.food_paper}


def _combinations(grid: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


@dataclass(frozen=True)
class Candidate:
    name: str
    method: Method
    grid: Mapping[str, Sequence[Any]]

    @property
    def settings(self) -> list[dict[str, Any]]:
        return _combinations(self.grid)

    def seeded(self, seed: int) -> Method:
        drawn = {"random_state": seed} if "random_state" in self.method.get_params() else {}
        return clone(self.method).set_params(**drawn)  # type: ignore[no-any-return]

    def fixed(self, settings: Mapping[str, Any], name: str | None = None) -> "Candidate":
        """With these settings no longer searched."""
        own = self.method.get_params()
        for key, value in settings.items():
            if key not in own:
                raise ZorseError(f"{self.name} has no setting {key!r}. It has: {', '.join(own)}.")
            if isinstance(value, str) != isinstance(own[key], str):
                raise ZorseError(f"{key} takes values such as {own[key]!r}, not {value!r}.")
            if isinstance(value, int | float) and value < 0:
                raise ZorseError(f"{key} cannot be negative.")
        rest = {key: values for key, values in self.grid.items() if key not in settings}
        return Candidate(name or self.name, clone(self.method).set_params(**settings), rest)


def _candidate(method: str | Method) -> Candidate:
    if isinstance(method, Method):
        return Candidate(repr(method), method, {})
    if (name := str(method).lower()) in PRESETS:
        return Candidate(name, PRESETS[name](), {})
    for short, kind in METHODS.items():
        if name in (short, kind.__name__.lower()):
            return Candidate(short, kind(), kind.grid)
    raise ZorseError(
        f"There is no method {method!r}. Use {', '.join([*METHODS, *PRESETS])} or all."
    )


def candidates(methods: Any, settings: Mapping[str, Any] | None = None) -> list[Candidate]:
    """A name's settings are searched. An estimator is taken as it is."""
    listed = methods if isinstance(methods, list | tuple) else [methods]
    every = [each for one in listed for each in (METHODS if one == "all" else [one])]
    return [_candidate(each).fixed(settings or {}) for each in every]


def swept(choices: Sequence[Candidate], sweep: Mapping[str, Sequence[Any]]) -> list[Candidate]:
    """A candidate for each combination of the values."""
    return [
        each.fixed(own, " ".join([each.name, *(f"{key}={value}" for key, value in own.items())]))
        for each, own in product(choices, _combinations(sweep))
    ]
