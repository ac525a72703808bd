"""How much each token of a document counts: TF-IDF, and the papers' two additions to it.

    TF-IDF (WTL-CNN, Eq. 5-7)        tf(w, d) * idf(w), scaled so the document's have length 1
                                     idf(w) = log(M / (n_w + 0.01))
    topic-weighted (WTL-CNN, Eq. 9)  TF-IDF times p(w | d) = sum_k theta_dk phi_kw
    class variance (Combined CNN)    idf(w) = log(M / (n_w + 1)), times
                                     tau(w) = sqrt(sum_j (n_w / N - n_wj)^2) / N

    M  documents     n_w  those that hold word w     N  classes     n_wj  those of class j

Departure: idf would be negative for a word that is in every document, and is zero here.
"""

import numpy as np

from newscnn.corpus.corpus import Corpus
from newscnn.topics.inference import word_probabilities
from newscnn.topics.lda import LDA


def inverse_frequencies(corpus: Corpus, smoothing: float = 0.01) -> np.ndarray:
    return np.maximum(np.log(len(corpus) / (corpus.document_frequencies() + smoothing)), 0)


def class_variances(corpus: Corpus, labels: np.ndarray) -> np.ndarray:
    """tau for each word: large if its documents gather in a few classes.

    `labels` has one for each document, or is a true-or-false table (documents, classes).
    """
    classes = labels.T if labels.ndim == 2 else np.unique(labels)[:, None] == labels
    mean = corpus.document_frequencies() / len(classes)
    members = (corpus.select(np.flatnonzero(belongs)) for belongs in classes)
    return np.sqrt(sum((mean - m.document_frequencies()) ** 2 for m in members)) / len(classes)


def tfidf(corpus: Corpus, idf: np.ndarray) -> np.ndarray:
    """For each token, its word's TF-IDF in its document."""
    documents = corpus.documents()
    keys = documents * np.int64(len(idf)) + corpus.ids
    _, same_word, counts = np.unique(keys, return_inverse=True, return_counts=True)
    tf = counts[same_word]
    weights = tf * idf[corpus.ids]
    lengths = np.sqrt(np.bincount(documents, weights**2 / tf))  # / tf counts each word once
    return weights / np.maximum(lengths[documents], 1e-30)


def bag_tfidf(corpus: Corpus, idf: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Ours, for sums of vectors: `Corpus.bags`, with (1 + log count) * idf for each count."""
    words, counts, offsets = corpus.bags()
    return words, (1 + np.log(counts)) * idf[words], offsets


def topic_tfidf(corpus: Corpus, idf: np.ndarray, lda: LDA, theta: np.ndarray) -> np.ndarray:
    """Eq. 9 for each token. The topics give no probability to a word they have not seen."""
    known = corpus.ids_in(lda.vocabulary) >= 0
    probabilities = np.zeros(len(known))
    probabilities[known] = word_probabilities(corpus.within(lda.vocabulary), theta, lda.phi)
    return tfidf(corpus, idf) * probabilities


def rescaled(corpus: Corpus, weights: np.ndarray) -> np.ndarray:
    """Each document's weights at mean 1, in the same ratios. All zeros become all ones.

    This is not in the paper. Eq. 9's weights are about 0.0001, and a network fed vectors that
    small barely learns.
    """
    documents = corpus.documents()
    means = np.bincount(documents, weights)[documents] / corpus.lengths[documents]
    return np.divide(weights, means, out=np.ones(len(weights)), where=means > 0)
