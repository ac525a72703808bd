"""How good a set of topics is: held-out perplexity, and coherence."""

from typing import Any

import numpy as np

from newscnn.corpus.corpus import Corpus
from newscnn.corpus.vocabulary import Vocabulary
from newscnn.errors import UserError
from newscnn.kernels.rows import Rows
from newscnn.topics.inference import infer, word_probabilities


def perplexity(corpus: Corpus, phi: Rows, num_topics: int, alpha: Any, workers: int) -> float:
    """exp(-mean log p(w | d)), by document completion.

    theta comes from every other token of a document, and only the rest are scored. A token that
    had helped to fit theta would flatter models with more topics.
    """
    scored = corpus.positions() % 2 == 1
    if not scored.any():
        raise UserError("perplexity needs a held-out document with at least two known words")
    theta = infer(corpus.keep(~scored), phi, num_topics, alpha, workers)
    probabilities = word_probabilities(corpus.keep(scored), theta, phi)
    return float(np.exp(-np.log(probabilities).mean(dtype=float)))


def coherence(corpus: Corpus, top_words: list[list[str]]) -> np.ndarray:
    """For each topic, the mean over pairs of its top words of

        NPMI(a, b) = log(p(a, b) / (p(a) p(b))) / -log p(a, b)

    where p is the share of documents that hold the words. The limits are filled in: -1 for words
    that never meet (or are missing), and 1 for words that are both in every document.
    """
    vocabulary = Vocabulary(sorted({word for words in top_words for word in words}))
    holds = corpus.within(vocabulary).matrix().sign().tocsc()
    means = []
    for words in top_words:
        columns = holds[:, vocabulary.ids(words)]
        joint = (columns.T @ columns).toarray().astype(float) / max(len(corpus), 1)
        a, b = np.triu_indices(len(words), 1)
        both = joint[a, b]
        with np.errstate(divide="ignore", invalid="ignore"):
            npmi = np.log(both / (joint[a, a] * joint[b, b])) / -np.log(both)
        means.append(np.select([both == 0, both == 1], [-1, 1], npmi).sum() / max(len(a), 1))
    return np.array(means)
