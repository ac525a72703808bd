from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln

from newscnn.corpus.corpus import Corpus
from newscnn.kernels.rows import Rows
from newscnn.kernels.threads import threads
from newscnn.topics.gibbs import sample
from newscnn.topics.sampler import Sampler


def test_the_sampler_visits_states_as_the_enumerated_posterior_says():
    corpus, topics, alpha, beta = Corpus.of([["a", "a", "b"], ["b", "c"]]), 2, [0.7, 1.5], 0.4
    posterior = []
    for state in product(range(topics), repeat=5):
        n_dk, n_wk = np.zeros((2, topics)), np.zeros((3, topics))
        np.add.at(n_dk, (corpus.documents(), state), 1)
        np.add.at(n_wk, (corpus.ids, state), 1)
        log = gammaln(n_dk + alpha).sum() + gammaln(n_wk + beta).sum()
        posterior.append(np.exp(log - gammaln(n_wk.sum(axis=0) + 3 * beta).sum()))

    sampler, visits = Sampler(corpus, topics, alpha, beta, 1, 0), np.zeros(32)
    with threads(1) as run:
        for _ in range(60_000):
            sampler.sweep(run)
            visits[sampler.shares.tokens["topic"] @ [16, 8, 4, 2, 1]] += 1
    np.testing.assert_allclose(visits / visits.sum(), posterior / np.sum(posterior), atol=0.005)


@pytest.mark.parametrize("workers", [1, 2, 3])
def test_threads_keep_the_counts_true(themed, workers):
    corpus = Corpus.of(themed * 2).trimmed()
    sampler = Sampler(corpus, 5, 0.1, 0.01, workers, 0)
    with threads(sampler.workers) as run:
        for _ in range(5):
            sampler.sweep(run)
    assert sampler.workers == workers and sampler.word_topic().min() >= 0
    assert np.array_equal(sampler.word_topic().sum(axis=1), corpus.counts())
    assert np.array_equal(sampler.doc_topic().sum(axis=1), corpus.lengths)
    assert np.array_equal(sampler.doc_topic().sum(axis=0), sampler.parts[0].sum(axis=0))


@pytest.mark.parametrize("workers", [1, 2])
def test_the_grouped_threaded_sampler_finds_the_posterior_of_many_small_corpora(workers):
    """Each document has words of its own, and the totals are so large that they hardly vary."""
    corpus, alpha, beta = Corpus.of([[f"a{d}", f"a{d}", f"b{d}"] for d in range(8000)]), 0.7, 0.4
    states = np.array(list(product(range(2), repeat=3)))
    ones, a_ones = states.sum(axis=1), states[:, :2].sum(axis=1)
    logs = gammaln(ones + alpha) + gammaln(3 - ones + alpha)
    logs += gammaln(a_ones + beta) + gammaln(2 - a_ones + beta)
    sampler, visits = Sampler(corpus, 2, alpha, beta, workers, 0), np.zeros(4)
    assert (sampler.group, sampler.workers) == (16, workers)
    with threads(workers) as run:
        for sweep in range(60):
            sampler.sweep(run)
            visits += np.bincount(sampler.doc_topic()[:, 1], minlength=4) * (sweep >= 20)
    expected = np.bincount(ones, np.exp(logs))
    np.testing.assert_allclose(visits / visits.sum(), expected / expected.sum(), atol=0.01)


def test_counts_too_large_for_sixteen_bits():
    sampler = Sampler(Corpus.of([["a"] * 40_000]), 1, 0.1, 0.01, 1, 0)
    assert sampler.word_topic().tolist() == sampler.doc_topic().tolist() == [[40_000]]


@pytest.mark.parametrize("workers", [2, 5, 12])
def test_threads_give_the_result_of_taking_the_rounds_one_by_one(workers):
    words = np.random.default_rng(0).zipf(1.3, (600, 400)) % 500
    corpus = Corpus.of(words.astype(str).tolist()).trimmed()
    threaded, plain = (Sampler(corpus, 5, 0.1, 0.01, workers, 0) for _ in range(2))
    assert threaded.workers == workers
    with threads(workers) as run:
        for _ in range(3):
            threaded.sweep(run)

    for round_ in range(3 * workers):
        n_k = plain.doc_topic().sum(axis=0, keepdims=True)
        for run, starts in enumerate(plain.shares.starts):
            block = (run + round_) % workers
            tokens = plain.shares.tokens[starts[block] : starts[block + 1]]
            sample(tokens, plain.group, plain.model, Rows.of(n_k, np.int32), plain.random[run])
    assert np.array_equal(threaded.shares.tokens, plain.shares.tokens)
