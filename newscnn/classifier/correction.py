"""Teaching a linear model new documents without the old ones, and without forgetting them.

The weights change by d, which minimises

    log-loss of the new documents under (old logits + (x - mean) . d)  +  sum_j d_j^2 / 2 r_j

    mean_j   feature j's mean in the earlier documents
    r_j      its freedom, 1 / (FIRMNESS * a typical |x|^2 + EVIDENCE * the earlier sum of x_j^2)

So a weight that many documents have settled barely moves, as in Laplace's approximation. And since
the features are centred, the earlier documents' mean logits stay where they were: a batch of one
class cannot tip every answer its way.
"""

from typing import Any

import numpy as np

from newscnn.classifier.lesson import Lesson
from newscnn.classifier.mixture import log_loss

FIRMNESS, EVIDENCE = 0.035, 0.3
STEPS = 30


def correction(
    x: Any,
    mean: np.ndarray,
    squares: np.ndarray,
    logits: np.ndarray,
    lesson: Lesson,
    kept: np.ndarray,
) -> np.ndarray:
    """d, (features, classes), from the lesson's `kept` documents.

    `x` is sparse or dense, and `squares` is the earlier documents' mean x_j^2.
    """
    from scipy.optimize import minimize  # slow to import

    x, logits, data = x[kept], logits[kept], lesson.data.select(kept)
    size = (x**2).sum() / len(kept) + 1e-9
    freedom = (lesson.recipe.cost or 1) / (FIRMNESS * size + EVIDENCE * lesson.earlier * squares)
    freedom, mean = freedom[:, None].astype(np.float32), mean.astype(np.float32)

    # The best d is a sum of documents. Searching for each one's share takes far fewer numbers.
    def change(shares: np.ndarray) -> np.ndarray:
        d = x.T @ shares
        d -= np.outer(mean, shares.sum(axis=0))
        d *= freedom
        return d

    def effect(shares: np.ndarray) -> np.ndarray:
        d = change(shares.astype(np.float32))
        return x @ d - mean @ d

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        shares = flat.reshape(logits.shape)
        moved = effect(shares)
        loss, slopes = log_loss(logits + moved, data)
        return loss + np.sum(shares * moved) / 2, (effect(slopes) + moved).ravel()

    options = {"maxiter": STEPS}
    best = minimize(objective, np.zeros(logits.size), jac=True, method="L-BFGS-B", options=options)
    return change(best.x.reshape(logits.shape).astype(np.float32))
