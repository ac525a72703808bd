"""From several models' scores to one calibrated probability.

    p(class c) = softmax_c(sum_m a_m score_mc)

The coefficients a_m minimise the log-loss on held-out documents. That sets each model's share and,
as in temperature scaling (Guo et al., 2017), how sure the whole may be. With few documents they
stay near typical values, by a normal prior on log a_m.
"""

from dataclasses import dataclass

import numpy as np

from newscnn.classifier.recipes import Recipe

SCALE_SPREAD, SHARE_SPREAD = 1.0, 0.6  # of the prior: for all coefficients together, and for each


@dataclass(frozen=True, eq=False)
class Mixture:
    """Scores are (documents, models, classes)."""

    coefficients: np.ndarray

    @staticmethod
    def typical(recipe: Recipe) -> "Mixture":
        """An SVM's scores lie near +-1 and need stretching. Models that are mixed share the say."""
        linear = {"none": [], "naive-bayes": [0.3]}.get(recipe.linear, [4.0])
        heads = {"none": [], "cnn-and-bag": [0.6, 0.6]}.get(recipe.network, [1.0])
        return Mixture(np.array(linear + heads) * (0.6 if linear and heads else 1))

    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        logits = np.einsum("dmc,m->dc", scores, self.coefficients)
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(self.log_probabilities(scores))

    def fitted(self, scores: np.ndarray, labels: np.ndarray) -> "Mixture":
        """The best mixture for these documents, taking this one as the typical one."""
        from scipy.optimize import minimize

        def shifted(shift: np.ndarray) -> Mixture:
            return Mixture(self.coefficients * np.exp(shift))

        def loss(shift: np.ndarray) -> float:
            right = shifted(shift).log_probabilities(scores)[np.arange(len(labels)), labels]
            scale, shares = shift.mean() / SCALE_SPREAD, (shift - shift.mean()) / SHARE_SPREAD
            return float((scale**2 + shares @ shares) / 2 - right.sum())

        return shifted(minimize(loss, 0 * self.coefficients, bounds=[(-9, 9)]).x)

    def shares(self, scores: np.ndarray) -> np.ndarray:
        """How much of the spread between the classes' logits comes from each model."""
        spreads = self.coefficients * (scores.std(axis=2).mean(axis=0) + 1e-9 if len(scores) else 1)
        return spreads / spreads.sum()
