"""From the scores of several heads to one calibrated probability.

    p(class c) = softmax_c(sum_h a_h score_hc)

The coefficients a_h minimise the log-loss on held-out documents. That sets each head's share and,
as in temperature scaling (Guo et al., 2017), how sure the whole may be. With few documents they
stay near typical values, by a normal prior on log a_h.

The members are asked in turn, cheapest first, until the answer is sure. So there are coefficients
for the first head alone, for the first two, and so on.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from newscnn.classifier.lesson import Labelled

SCALE_SPREAD, SHARE_SPREAD = 1.0, 0.6  # of the prior: for all coefficients together, and for each

Ask = Callable[[np.ndarray], np.ndarray]  # some documents' numbers in, a member's scores out


def log_probabilities(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def log_loss(logits: np.ndarray, data: Labelled) -> tuple[float, np.ndarray]:
    """The loss summed over the documents, and its gradient by the logits."""
    logs, importance = log_probabilities(logits), data.importance[:, None]
    loss = -np.sum(importance * logs, where=data.targets)
    return float(loss), importance * (np.exp(logs) - data.targets)


@dataclass(frozen=True, eq=False)
class Mixture:
    """Scores are (documents, heads, classes)."""

    coefficients: np.ndarray  # row n serves when only the first n + 1 heads have spoken

    @staticmethod
    def typical(trust: Sequence[float]) -> "Mixture":
        """Heads that are mixed share the say."""
        heads = np.arange(1, len(trust) + 1)[:, None]
        return Mixture(np.tril(np.array(trust) / np.sqrt(heads)))

    def logits(self, scores: np.ndarray) -> np.ndarray:
        heads = scores.shape[1]
        return np.einsum("dhc,h->dc", scores, self.coefficients[heads - 1, :heads])

    def calibrated(self, logits: np.ndarray) -> np.ndarray:
        """As probabilities."""
        return np.exp(log_probabilities(logits))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return self.calibrated(self.logits(scores))

    def consult(self, members: Sequence[Ask], documents: int, sure: float) -> np.ndarray:
        """Logits. A member is asked only where no probability is above `sure` yet."""
        doubtful = np.arange(documents)
        scores = members[0](doubtful)
        result = self.logits(scores)
        for ask in members[1:]:
            still = self.calibrated(result[doubtful]).max(axis=1) <= sure
            if not still.any():
                break
            doubtful = doubtful[still]
            scores = np.concatenate([scores[still], ask(doubtful)], axis=1)
            result[doubtful] = self.logits(scores)
        return result

    def fitted(self, scores: np.ndarray, held: Labelled) -> "Mixture":
        """The best mixture for these documents, taking this one as the typical one."""
        coefficients = self.coefficients.copy()
        for heads, row in enumerate(coefficients, 1):
            if row.any():
                row[:heads] = _best(row[:heads], scores[:, :heads], held)
        return Mixture(coefficients)

    def shares(self, scores: np.ndarray) -> np.ndarray:
        """How much of the spread between the classes' logits comes from each head."""
        spread = scores.std(axis=2).mean(axis=0) + 1e-9 if len(scores) else 1
        return self.coefficients[-1] * spread / np.sum(self.coefficients[-1] * spread)


def _best(typical: np.ndarray, scores: np.ndarray, held: Labelled) -> np.ndarray:
    from scipy.optimize import minimize  # slow to import

    def objective(shift: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = typical * np.exp(shift)
        loss, slopes = log_loss(np.einsum("dhc,h->dc", scores, coefficients), held)
        pull = (
            shift.mean() / SCALE_SPREAD**2 / len(shift) + (shift - shift.mean()) / SHARE_SPREAD**2
        )
        gradient = np.einsum("dhc,dc->h", scores, slopes) * coefficients
        return loss + shift @ pull / 2, gradient + pull

    return typical * np.exp(minimize(objective, 0 * typical, jac=True, bounds=[(-9, 9)]).x)
