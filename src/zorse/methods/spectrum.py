"""The linear algebra on the features that all of a method's settings share."""

import numpy as np


def _gram(rows: np.ndarray) -> tuple[np.ndarray, bool]:
    """The smaller of the rows' two products with themselves, and whether that is rows rowsᵀ."""
    rows, wide = rows.astype(float), len(rows) < rows.shape[1]
    return rows @ rows.T if wide else rows.T @ rows, wide


def principal(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of rowsᵀrows that are not zero, largest first, and their eigenvectors."""
    gram, wide = _gram(rows)
    values, axes = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > 1e-11 * values[-1])[::-1]
    values, axes = values[kept], axes[:, kept]
    return values, rows.T @ axes / np.sqrt(values) if wide else axes


class Spectrum:
    def __init__(self, features: np.ndarray, one_hot: np.ndarray) -> None:
        self.values, axes = principal(features)
        self.axes = axes.astype(np.float32)
        self.sums = axes.T @ (features.T @ one_hot)  # of each class's features, along the axes


class Ridge:
    """(XᵀX + gamma I)⁻¹XᵀY: the regression from features to one-hot labels."""

    def __init__(self, features: np.ndarray, one_hot: np.ndarray) -> None:
        self._features, (self._gram, self._wide) = features, _gram(features)
        self._targets = one_hot if self._wide else features.T @ one_hot
        self._solved: dict[float, np.ndarray] = {}

    def __call__(self, gamma: float) -> np.ndarray:
        if gamma not in self._solved:
            least = 1e-9 * self._gram.trace() or 1  # so that 0 gives the shortest solution
            ridged = self._gram + max(gamma, least) * np.eye(len(self._gram))
            solved = np.linalg.solve(ridged, self._targets)
            self._solved[gamma] = (self._features.T @ solved if self._wide else solved).astype("f")
        return self._solved[gamma]
