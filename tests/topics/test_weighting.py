import numpy as np
import pytest

from newscnn.corpus.corpus import Corpus
from newscnn.topics import LDA, weighting

CORPUS = Corpus.of([["rain", "rain", "wind", "the"], ["wind", "the"], ["the"], ["goal", "the"]])


def test_equation_9_by_hand():
    idf = weighting.inverse_frequencies(CORPUS)
    assert idf == pytest.approx([1.37634, 0.68816, 0, 1.37634], abs=1e-5)  # log(4 / 1.01), ...
    # The first document is (2 * 1.37634, 0.68816, 0), of length 2.83740.
    tfidf = np.array([0.97014, 0.97014, 0.24253, 0])
    assert weighting.tfidf(CORPUS, idf)[:4] == pytest.approx(tfidf, abs=1e-5)

    lda = LDA(2, beta=1)
    lda.vocabulary, lda.counts_ = CORPUS.vocabulary, np.array([[4, 0], [1, 0], [1, 1], [0, 5]])
    # phi is (.5 .2 .2 .1) and (.1 .1 .2 .6), so under theta = (.75 .25) the words get:
    probabilities = np.array([0.4, 0.4, 0.175, 0.2])
    weights = weighting.topic_tfidf(CORPUS, idf, lda, np.tile([0.75, 0.25], (4, 1)))
    assert weights[:4] == pytest.approx(tfidf * probabilities, abs=1e-5)


def test_rescaling_keeps_ratios_and_turns_all_zeros_into_ones():
    weights = np.array([1, 1, 6, 0, 0.001, 0.003, 0, 5, 5])
    assert weighting.rescaled(CORPUS, weights) == pytest.approx([0.5, 0.5, 3, 0, 0.5, 1.5, 1, 1, 1])


def test_class_variance_by_hand():
    # "wind" is in 2 and 0 documents of the two classes: sqrt(1 + 1) / 2. "the" is spread evenly.
    tau = weighting.class_variances(CORPUS, np.array([0, 0, 1, 1]))
    assert tau == pytest.approx([0.35355, 0.70711, 0, 0.35355], abs=1e-5)
