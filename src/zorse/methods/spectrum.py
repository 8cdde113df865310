"""One decomposition of the features, from which every closed form follows cheaply."""

import numpy as np
from scipy import linalg


def principal(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of rowsᵀrows that are not zero, largest first, and their eigenvectors."""
    rows = rows.astype(float)
    wide = len(rows) < rows.shape[1]  # then the smaller product has the same eigenvalues
    values, axes = linalg.eigh(rows @ rows.T if wide else rows.T @ rows, driver="evd")
    kept = np.flatnonzero(values > 1e-11 * values[-1])[::-1]
    values, axes = values[kept], axes[:, kept]
    return values, rows.T @ axes / np.sqrt(values) if wide else axes


class Spectrum:
    def __init__(self, features: np.ndarray, one_hot: np.ndarray) -> None:
        self.values, axes = principal(features)
        self.axes = axes.astype(np.float32)
        self.sums = axes.T @ (features.T @ one_hot)  # of each class's features, along the axes
        self._ridges: dict[float, np.ndarray] = {}

    def ridge(self, gamma: float) -> np.ndarray:
        """(XᵀX + gamma I)⁻¹XᵀY: the regression from features to one-hot labels."""
        if gamma not in self._ridges:
            shrunk = self.sums / (self.values[:, None] + gamma)
            self._ridges[gamma] = self.axes @ shrunk.astype(np.float32)
        return self._ridges[gamma]
