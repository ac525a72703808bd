"""Ridge regression through the documents' dot products, where leaving one out costs nothing.

    K_ij = (x_i - mean) . (x_j - mean)        kernel
    a    = (K + penalty I)^-1 y               duals: the weights are sum_i a_i (x_i - mean)

Had document i been left out, its score would be y_i - a_i / ((K + penalty I)^-1)_ii.
"""

from typing import Any

import numpy as np

PENALTY = 0.25  # where the mean K_ii is 1


class Ridge:
    """Learns from the `known` rows of a kernel, by default all, and scores every row."""

    def __init__(self, kernel: np.ndarray, known: Any = slice(None), importance: Any = 1.0) -> None:
        self.known, self.columns = known, kernel[:, known]
        square = self.columns[known].copy()
        square[np.diag_indices(len(square))] += PENALTY / np.ravel(importance)
        self.inverse = np.linalg.inv(square)

    def solve(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores, each with its own y left out, and the duals. Both are (rows, classes)."""
        duals = np.zeros((len(self.columns), y.shape[1]), np.float32)
        own = duals[self.known] = self.inverse @ y
        scores = self.columns @ own if len(own) < len(duals) else np.empty_like(duals)
        scores[self.known] = y - own / self.inverse.diagonal()[:, None]
        return scores, duals


def products(x: Any) -> np.ndarray:
    """K, for a dense or sparse x, scaled to a mean K_ii of 1."""
    kernel = x @ x.T if isinstance(x, np.ndarray) else _sparse_products(x)
    means = kernel.mean(axis=0)
    kernel -= means[:, None] + (means - means.mean())
    return kernel / np.float32(_variance(x))


def weights_of(x: Any, duals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights and bias that score x as these duals score its kernel."""
    weights = x.T @ ((duals - duals.mean(axis=0)) / np.float32(_variance(x)))
    return weights, -x.mean(axis=0) @ weights


def _variance(x: Any) -> float:
    squares = np.square(x if isinstance(x, np.ndarray) else x.data).sum() / x.shape[0]
    return max(float(squares - np.square(x.mean(axis=0)).sum()), 1e-3)


def _sparse_products(x: Any) -> np.ndarray:
    """A speed trick: the few columns that most documents share are quicker as a dense matrix."""
    common = np.bincount(x.indices, minlength=x.shape[1]) > x.shape[0] / 30
    dense, rest = x[:, common].toarray(), x[:, ~common]
    return dense @ dense.T + (rest @ rest.T).toarray()
