"""The minimum of a smooth loss."""

from collections.abc import Callable

import numpy as np


def minimised(
    loss: Callable[[np.ndarray], tuple[float, np.ndarray]], start: np.ndarray, **options: int
) -> np.ndarray:
    """By L-BFGS. `loss` gives its gradient too."""
    from scipy.optimize import minimize
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # NumPy's and SciPy's threads, taking turns, spin against each other
        return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)
