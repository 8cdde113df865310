"""Words for one prediction, and the evidence behind them."""

from zorse.explain.explanation import Clue, Explanation

__all__ = ["Clue", "Explanation"]
