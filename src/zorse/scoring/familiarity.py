"""Signs that an image belongs to its best class, for the default image model.

A high cosine is the main sign, but it counts for less where high cosines come cheap: with a name
that is far from everyday words, and with an image whose cosines with all names are widely spread.
"""

from dataclasses import dataclass

import numpy as np

SIGNS = ("logit", "bare logit", "rival", "spread", "rarity", "crowd")


@dataclass(frozen=True)
class Signs:
    bare: np.ndarray  # the classes' vectors with no sentence around their names
    everyday: np.ndarray  # the mean of general words' vectors
    axes: np.ndarray  # along which the vectors of names vary, each as long as its deviation
    sharpness: float

    def __call__(self, points: np.ndarray, logits: np.ndarray, rival: np.ndarray) -> np.ndarray:
        """(items, SIGNS)"""
        best = logits.argmax(1)
        used, places = np.unique(best, return_inverse=True)
        rarity = np.log(np.linalg.norm(self.bare[used] - self.everyday, axis=1))
        return np.column_stack(
            [
                logits.max(1),
                self.sharpness * np.einsum("ij,ij->i", points, self.bare[best]),
                rival,
                self.sharpness * np.linalg.norm(points @ self.axes.T, axis=1),
                rarity[places],
                np.full(len(points), np.log(logits.shape[1])),
            ]
        )
