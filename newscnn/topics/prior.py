"""The documents' prior: how likely the counts are under it, and learning it from them.

With theta integrated out, the counts n_dk of a document have the probability

    Gamma(A) / Gamma(n_d + A) * prod_k Gamma(n_dk + alpha_k) / Gamma(alpha_k)      A = sum_k alpha_k

Minka's fixed point (2000) raises the product of these over all documents at each step:

    alpha_k *= sum_d (psi(n_dk + alpha_k) - psi(alpha_k)) / sum_d (psi(n_d + A) - psi(A))
"""

import numpy as np

STEPS = 10
LEAST, MOST = 1e-3, 1e3


def log_probability(counts: np.ndarray, prior: np.ndarray) -> float:
    """Summed over the rows. The same formula serves the topics' word counts, under beta."""
    from scipy.special import gammaln  # slow to import

    rows, columns = counts.nonzero()  # a zero adds nothing
    cells = gammaln(counts[rows, columns] + prior[columns]) - gammaln(prior[columns])
    return float(cells.sum() + np.sum(gammaln(prior.sum()) - gammaln(counts.sum(1) + prior.sum())))


def learned(counts: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """A better alpha for these (documents, topics) counts."""
    from scipy.special import digamma

    # Most documents share their counts with many others, so each distinct one is taken once.
    cells = np.flatnonzero(counts)
    keys, repeats = np.unique(
        counts.flat[cells] * np.int64(len(alpha)) + cells % len(alpha), return_counts=True
    )
    n_dk, k = np.divmod(keys, len(alpha))
    n_d, documents = np.unique(counts.sum(axis=1), return_counts=True)
    for _ in range(STEPS):
        above = np.bincount(k, repeats * (digamma(n_dk + alpha[k]) - digamma(alpha[k])), len(alpha))
        below = documents @ (digamma(n_d + alpha.sum()) - digamma(alpha.sum()))
        alpha = np.clip(alpha * above / below, LEAST, MOST)
    return alpha
