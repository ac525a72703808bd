"""From the scores of several heads to one calibrated probability.

    p(class c) = softmax_c(sum_h a_h score_hc)

The coefficients a_h minimise the log-loss on held-out documents. That sets each head's share and,
as in temperature scaling (Guo et al., 2017), how sure the whole may be. With few documents they
stay near typical values, by a normal prior on log a_h.

Where a document may have several labels, each class is a yes or no, with an offset of its own:

    p(class c) = sigmoid(sum_h a_h score_hc + b_c)

The members are asked in turn, cheapest first, until the answer is sure. So there are coefficients
for the first head alone, for the first two, and so on.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from newscnn.classifier.lesson import Labelled

SCALE_SPREAD, SHARE_SPREAD = 1.0, 0.6  # of the prior: for all coefficients together, and for each
OFFSET_SPREAD = 0.3  # of the prior for each b_c, round their mean
PASS = 0.4  # the probability from which a label of several is given

Ask = Callable[[np.ndarray], np.ndarray]  # some documents' numbers in, a member's scores out


def log_probabilities(logits: np.ndarray, multi: bool = False) -> np.ndarray:
    if multi:
        return -np.logaddexp(0, -logits)
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def log_loss(logits: np.ndarray, data: Labelled) -> tuple[float, np.ndarray]:
    """The loss summed over the documents, and its gradient by the logits."""
    logs, importance = log_probabilities(logits, data.multi), data.importance[:, None]
    loss = -np.sum(importance * logs, where=data.targets)
    if data.multi:  # log(1 - p) is log(p) - logit
        loss -= np.sum(importance * (logs - logits), where=~data.targets)
    return float(loss), importance * (np.exp(logs) - data.targets)


@dataclass(frozen=True, eq=False)
class Mixture:
    """Scores are (documents, heads, classes)."""

    coefficients: np.ndarray  # row n serves when only the first n + 1 heads have spoken
    offsets: np.ndarray  # (heads, classes), likewise. They are zero unless `multi`
    multi: bool = False
    fewest: int = 1  # labels for a document: 0 if some in training had none

    @staticmethod
    def typical(trust: Sequence[float], data: Labelled) -> Mixture:
        """Heads that are mixed share the say."""
        heads, offsets = np.arange(1, len(trust) + 1), np.zeros((len(trust), len(data.sizes)))
        coefficients = np.tril(np.array(trust) / np.sqrt(heads[:, None]))
        return Mixture(coefficients, offsets, data.multi, int(data.targets.any(axis=1).all()))

    def weighted(self, scores: np.ndarray) -> np.ndarray:
        heads = scores.shape[1]
        return np.einsum("dhc,h->dc", scores, self.coefficients[heads - 1, :heads])

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return self.weighted(scores) + self.offsets[scores.shape[1] - 1]

    def calibrated(self, logits: np.ndarray) -> np.ndarray:
        """As probabilities."""
        return np.exp(log_probabilities(logits, self.multi))

    def chosen(self, probabilities: np.ndarray) -> np.ndarray:
        """True for the labels that each document is given."""
        table = (probabilities >= PASS) & self.multi
        table[np.arange(len(table)), probabilities.argmax(axis=1)] |= bool(self.fewest)
        return table

    def sureness(self, probabilities: np.ndarray) -> np.ndarray:
        """The answer's probability. Of several yeses and noes, that of the least sure."""
        if not self.multi:
            return probabilities.max(axis=1)
        return np.where(self.chosen(probabilities), probabilities, 1 - probabilities).min(axis=1)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return self.calibrated(self.logits(scores))

    def consult(self, members: Sequence[Ask], documents: int, sure: float) -> np.ndarray:
        """Logits. A member is asked only where the answer is not above `sure` yet."""
        doubtful = np.arange(documents)
        scores = members[0](doubtful)
        result = self.logits(scores)
        for ask in members[1:]:
            still = self.sureness(self.calibrated(result[doubtful])) <= sure
            if not still.any():
                break
            doubtful = doubtful[still]
            scores = np.concatenate([scores[still], ask(doubtful)], axis=1)
            result[doubtful] = self.logits(scores)
        return result

    def fitted(self, scores: np.ndarray, held: Labelled) -> Mixture:
        """The best mixture for these documents, taking this one as the typical one."""
        coefficients, offsets = self.coefficients.copy(), self.offsets.copy()
        for heads, row in enumerate(coefficients, 1):
            if row.any():
                row[:heads], offsets[heads - 1] = _best(row[:heads], scores[:, :heads], held)
        return replace(self, coefficients=coefficients, offsets=offsets)

    def shares(self, scores: np.ndarray) -> np.ndarray:
        """How much of the spread between the classes' logits comes from each head."""
        spread = scores.std(axis=2).mean(axis=0) + 1e-9 if len(scores) else 1
        return self.coefficients[-1] * spread / np.sum(self.coefficients[-1] * spread)


def _best(typical: np.ndarray, scores: np.ndarray, held: Labelled) -> tuple[np.ndarray, np.ndarray]:
    """Searches for log(a_h / typical_h), and for the offsets."""
    from scipy.optimize import minimize  # slow to import

    heads, classes = scores.shape[1:]

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        shift, offsets = point[:heads], point[heads:]
        coefficients = typical * np.exp(shift)
        loss, slopes = log_loss(np.einsum("dhc,h->dc", scores, coefficients) + offsets, held)
        by_shift = np.einsum("dhc,dc->h", scores, slopes) * coefficients
        prior = np.append(
            _prior_slope(shift, SCALE_SPREAD, SHARE_SPREAD), _prior_slope(offsets, 5, OFFSET_SPREAD)
        )
        return loss + point @ prior / 2, np.append(by_shift, slopes.sum(axis=0)) + prior

    bounds = [(-9, 9)] * heads + [(-30, 30) if held.multi else (0, 0)] * classes
    best = minimize(objective, np.zeros(heads + classes), jac=True, bounds=bounds).x
    return typical * np.exp(best[:heads]), best[heads:]


def _prior_slope(values: np.ndarray, together: float, each: float) -> np.ndarray:
    """Of -log p, where the values' mean is normal round 0, and each is normal round that mean."""
    return values.mean() / together**2 / len(values) + (values - values.mean()) / each**2
