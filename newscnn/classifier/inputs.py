"""What each kind of network is given: its inputs for each document, and its first embedding.

Word w of the features' vocabulary has id w + 1 in the network, where 0 is the padding.
"""

from dataclasses import replace

import numpy as np

from newscnn.classifier.features import Features
from newscnn.classifier.unsupervised import random_vectors
from newscnn.cnn.batches import Examples
from newscnn.corpus.corpus import Corpus
from newscnn.topics import weighting


def examples(features: Features, corpus: Corpus) -> Examples:
    make = INPUTS.get(features.recipe.network, sequence)
    return Examples.join([make(features, features.prepared(part)) for part in corpus.batches()])


def sequence(features: Features, corpus: Corpus, theta: np.ndarray | None = None) -> Examples:
    """Each document's first known words, with their weights."""
    # Weights come from the whole document. Only then is it cut down to what the network reads.
    weights, known = features.weights(corpus, theta), corpus.ids < features.known
    corpus, weights = corpus.keep(known), weights[known]
    first = corpus.among_first(features.recipe.length)
    corpus, weights = corpus.keep(first), weights[first]
    weights = weighting.rescaled(corpus, weights) if features.recipe.rescale else weights
    ids = corpus.ids + np.int32(1)
    return Examples(corpus.offsets, {"ids": ids, "weights": weights.astype(np.float32)})


def sequence_and_topics(features: Features, corpus: Corpus) -> Examples:
    theta = features.topics(corpus)
    topics = theta.astype(np.float32)
    return replace(sequence(features, corpus, theta), per_document={"topics": topics})


def sequence_and_bag(features: Features, corpus: Corpus) -> Examples:
    """The bag is a document's weightiest distinct words, with their TF-IDF at length 1."""
    words, counts, offsets = corpus.keep(corpus.ids < features.known).bags()
    weights = (1 + np.log(counts)) * (1 + features.idf[words])
    documents = np.repeat(np.arange(len(corpus)), np.diff(offsets))
    order = np.lexsort((-weights, documents))
    ranked = Examples(offsets, {"bag": words[order] + 1, "bag_weights": weights[order]})
    bags = ranked.batch(np.arange(len(corpus)), features.bag)
    lengths = np.linalg.norm(bags["bag_weights"], axis=1, keepdims=True)
    bags["bag_weights"] /= np.maximum(lengths, 1e-9)
    theta = features.topics(corpus)
    topics = np.sqrt(theta).astype(np.float32)  # the root has length 1, too
    return replace(sequence(features, corpus, theta), per_document={"topics": topics} | bags)


def mean_vector(features: Features, corpus: Corpus) -> Examples:
    """Standardised, as in the training text."""
    assert features.moments is not None
    centre, spread = features.moments
    mean = (features.mean_vectors(corpus) - centre) / spread
    return Examples(np.zeros(len(corpus) + 1, np.int64), {}, {"mean": mean})


# Every other network reads a sequence.
INPUTS = {
    "cnn-gru": sequence_and_topics,
    "cnn-and-bag": sequence_and_bag,
    "autoencoder": mean_vector,
}


def embedding(features: Features, seed: int) -> np.ndarray:
    """A row for the padding, then one for each known word."""
    recipe, lda, words = features.recipe, features.lda, features.vocabulary.words[: features.known]
    if recipe.network == "cnn-gru" and lda:  # a word is its probability under each topic
        places = lda.vocabulary.ids(words)
        rows = lda.phi.array[places, : lda.num_topics] * (places >= 0)[:, None]
    elif features.vectors is None:
        rows = random_vectors(words, recipe.dim, seed).vectors
    elif recipe.network == "cnn-and-bag":
        # Skip-gram vectors share a large common part, which tells no classes apart.
        rows = features.vectors.vectors - features.vectors.vectors.mean(axis=0)
        rows *= 0.3 / max(rows.std(), 1e-9)
    else:
        rows = features.vectors.vectors
    return np.pad(rows.astype(np.float32), ((1, 0), (0, 0)))
