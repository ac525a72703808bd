"""New documents under fixed topics: their topic mixtures, and their words' probabilities.

    p(w | d) = sum_k theta_dk phi_kw

A token of word w belongs to topic k with probability theta_dk phi_kw / p(w | d). Summing that over
the document gives its expected n_dk, which gives theta again:

    theta_dk = (n_dk + alpha_k) / (n_d + sum_k alpha_k)

We repeat the two steps from the prior. This puts expected counts in place of a sampler's
random ones, so a document always gets the same answer, alone or among others.
"""

from typing import Any

import numpy as np

from newscnn.corpus.corpus import Corpus
from newscnn.kernels.compiling import hot_kernel
from newscnn.kernels.rows import Rows, dot, load, store, zero
from newscnn.kernels.threads import share_jobs

STEPS = 30


def infer(corpus: Corpus, phi: Rows, num_topics: int, alpha: Any, workers: int) -> np.ndarray:
    """theta, (D, K). `phi` has a row for each word of the corpus's vocabulary."""
    prior = Rows.of(np.full((1, num_topics), alpha))
    batches = list(corpus.batches(2**16))

    def run_job(worker: int, job: int) -> np.ndarray:
        theta = Rows.zeros(len(batches[job]), num_topics)
        _infer(*batches[job].bags(), phi, prior, theta)
        return theta.array[:, :num_topics]

    counts = np.concatenate(share_jobs(run_job, len(batches), min(workers, len(batches))))
    return counts / counts.sum(axis=1, keepdims=True, dtype=float)


@hot_kernel
def _infer(
    words: np.ndarray, counts: np.ndarray, offsets: np.ndarray, phi: Rows, prior: Rows, out: Rows
) -> None:
    for d in range(len(offsets) - 1):
        theta = load(prior, 0)  # its scale cancels, so it is not normalised until the end
        for _ in range(STEPS):
            shares = zero(phi)
            for n in range(offsets[d], offsets[d + 1]):
                row = load(phi, words[n])
                shares += row * (counts[n] / dot(theta, row))
            theta = theta * shares + load(prior, 0)
        store(out, d, theta)


def word_probabilities(corpus: Corpus, theta: np.ndarray, phi: Rows) -> np.ndarray:
    """p(w | d) for each token."""
    probabilities = np.empty(len(corpus.ids), np.float32)
    _mix(corpus.ids, corpus.offsets, Rows.of(theta), phi, probabilities)
    return probabilities


@hot_kernel
def _mix(ids: np.ndarray, offsets: np.ndarray, theta: Rows, phi: Rows, out: np.ndarray) -> None:
    for d in range(len(offsets) - 1):
        for token in range(offsets[d], offsets[d + 1]):
            out[token] = dot(load(theta, d), load(phi, ids[token]))
