"""What a network is given: the inputs that its design asks for, and its first table of vectors.

Word w of the features' vocabulary has id w + 1 in the network, where 0 is the padding.
"""

import numpy as np

from newscnn.classifier.members.features import Features
from newscnn.classifier.members.unsupervised import random_vectors
from newscnn.cnn.batches import Batch, Examples
from newscnn.corpus.corpus import Corpus
from newscnn.topics import weighting


def examples(features: Features, corpus: Corpus) -> Examples:
    return Examples.join([_examples(features, features.prepared(b)) for b in corpus.batches()])


def _examples(features: Features, corpus: Corpus) -> Examples:
    reads, whole = features.recipe.design.reads, {}
    if "mean" in reads:  # standardised, as in the training text
        assert features.moments is not None
        centre, spread = features.moments
        whole["mean"] = (features.mean_vectors(corpus) - centre) / spread
    if features.lda:
        whole["topics"] = features.lda.transform(corpus).astype(np.float32)
    if "bag" in reads:
        whole |= bag(features, corpus)
    if "words" not in reads:
        return Examples(np.zeros(len(corpus) + 1, np.int64), {}, whole)
    return Examples(*sequence(features, corpus, whole.get("topics")), whole)


def sequence(
    features: Features, corpus: Corpus, theta: np.ndarray | None
) -> tuple[np.ndarray, Batch]:
    """Each document's first known words, with their weights."""
    # Weights come from the whole document. Only then is it cut down to what the network reads.
    weights, known = features.weights(corpus, theta), corpus.ids < features.known
    corpus, weights = corpus.keep(known), weights[known]
    first = corpus.among_first(features.recipe.length)
    corpus, weights = corpus.keep(first), weights[first]
    if features.recipe.rescale and features.recipe.weighting != "none":
        weights = weighting.rescaled(corpus, weights)
    return corpus.offsets, {"ids": corpus.ids + np.int32(1), "weights": weights.astype(np.float32)}


def bag(features: Features, corpus: Corpus) -> Batch:
    """A document's weightiest distinct words, with their TF-IDF at length 1."""
    known = corpus.keep(corpus.ids < features.known)
    words, weights, offsets = weighting.bag_tfidf(known, 1 + features.idf)
    lengths = np.diff(offsets)
    if lengths.max(initial=0) > features.bag:
        order = np.lexsort((-weights, np.repeat(np.arange(len(corpus)), lengths)))
        words, weights = words[order], weights[order]
    ranked = Examples(offsets, {"bag": words + 1, "bag_weights": weights})
    bags = ranked.batch(np.arange(len(corpus)), features.bag)
    norms = np.linalg.norm(bags["bag_weights"], axis=1, keepdims=True)
    bags["bag_weights"] /= np.maximum(norms, 1e-9)
    return bags


def first_table(features: Features, seed: int) -> np.ndarray:
    """A row for the padding, then one for each known word."""
    recipe, lda, words = features.recipe, features.lda, features.vocabulary.words[: features.known]
    if recipe.design.topic_table and lda:
        places = lda.vocabulary.ids(words)
        rows = lda.phi.array[places, : lda.num_topics] * (places >= 0)[:, None]
    else:
        rows = (features.vectors or random_vectors(words, recipe.dim, seed)).vectors
    return np.pad(rows.astype(np.float32, copy=False), ((1, 0), (0, 0)))
