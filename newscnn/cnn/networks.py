"""The networks. Each is a function from named inputs to a list of heads' features.

    ids, weights       (documents, positions)  each token's row of the embedding, and its weight
    bag, bag_weights   (documents, words)      the same for a document's distinct words
    topics             (documents, topics)     theta
    mean               (documents, size)       the mean word vector

`build` ends each head in a dense layer. The papers' networks have one head, and ours has two.
"""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import layers

from newscnn.cnn.batches import Examples
from newscnn.cnn.layers import Real, TopicPosterior, Weigh, WeightedSum
from newscnn.cnn.pooling import AttentionPooling, MaxPooling, PositionPooling
from newscnn.cnn.settings import NetworkSettings as Settings
from newscnn.cnn.training import seeded

Inputs = dict[str, Any]


def build(
    settings: Settings, examples: Examples, table: np.ndarray, classes: int, seed: int
) -> keras.Model:
    """A model that gives logits, (documents, heads, classes). Row 0 of `table` is the padding."""
    positions = settings.length if settings.network == "stacked-cnn" else None
    inputs = {
        name: keras.Input(values.shape[1:], dtype=values.dtype.name, name=name)
        for name, values in examples.per_document.items()
    } | {
        name: keras.Input((positions,), dtype=values.dtype.name, name=name)
        for name, values in examples.per_token.items()
    }
    logits = []
    with seeded(seed):
        for features in BODIES[settings.network](inputs, table, settings):
            if settings.hidden:
                features = layers.Dense(settings.hidden, activation="relu")(features)
            logits.append(layers.Dense(classes)(layers.Dropout(settings.dropout)(features)))
    return keras.Model(inputs, layers.Reshape((len(logits), classes))(join(logits)))


def cnn(inputs: Inputs, table: np.ndarray, settings: Settings) -> list[Any]:
    """WTL-CNN and Kim's TextCNN: parallel convolutions of several heights, each pooled."""
    vectors, real = embed(inputs, table, settings), Real()(inputs["ids"])
    return [join([pool(maps, real, settings) for maps in convolve(vectors, settings)])]


def cnn_and_bag(inputs: Inputs, table: np.ndarray, settings: Settings) -> list[Any]:
    """Ours. A CNN reads the opening in order, and a weighted sum takes in the whole document."""
    vectors, real = embed(inputs, table, settings), Real()(inputs["ids"])
    maps = join(convolve(vectors, settings))
    position = PositionPooling(settings.gamma, settings.mu)(layers.ReLU()(maps), real)
    opening = join([MaxPooling()(maps, real), position])

    weights = layers.Dropout(settings.word_dropout)(inputs["bag_weights"])
    # These vectors start small, so that what the labels teach soon outweighs word2vec's hints.
    whole = WeightedSum()(lookup(0.15 * table, trainable=True)(inputs["bag"]), weights)
    return [opening, join([whole, inputs["topics"]])]


def cnn_gru(inputs: Inputs, table: np.ndarray, settings: Settings) -> list[Any]:
    """Each token is its posterior over the topics. Convolutions find phrases; a GRU reads them."""
    posterior = TopicPosterior()(lookup(table, trainable=False)(inputs["ids"]), inputs["topics"])
    maps = layers.ReLU()(join(convolve(Weigh()(posterior, inputs["weights"]), settings)))
    states = layers.GRU(settings.units, return_sequences=True)(maps)
    return [pool(states, Real()(inputs["ids"]), settings)]


def birnn_cnn(inputs: Inputs, table: np.ndarray, settings: Settings) -> list[Any]:
    """A GRU in each direction gives every word its context before the convolutions."""
    real = Real()(inputs["ids"])
    both_ways = layers.Bidirectional(layers.GRU(settings.units, return_sequences=True))
    states = both_ways(embed(inputs, table, settings), mask=real)
    # Through Weigh once more, since Conv1D cannot take a mask.
    maps = convolve(Weigh()(states, inputs["weights"]), settings)
    return [pool(join(maps), real, settings)]


def recurrent(inputs: Inputs, table: np.ndarray, settings: Settings) -> list[Any]:
    """The state after the last word."""
    layer = (layers.LSTM if settings.network == "lstm" else layers.GRU)(settings.units)
    return [layer(embed(inputs, table, settings), mask=Real()(inputs["ids"]))]


def stacked_cnn(inputs: Inputs, table: np.ndarray, settings: Settings) -> list[Any]:
    """The web paper's: one convolution after another, over a fixed number of tokens."""
    maps = embed(inputs, table, settings)
    for height in settings.heights:
        maps = layers.Conv1D(settings.filters, height, padding="same", activation="relu")(maps)
        maps = layers.MaxPooling1D(4, strides=2, padding="same")(maps)
    return [layers.Flatten()(maps)]


def encoder(inputs: Inputs, table: np.ndarray, settings: Settings) -> list[Any]:
    """The layers that `autoencoder.py` pre-trains."""
    features = inputs["mean"]
    for depth in range(settings.layers):
        features = layers.Dense(settings.units, "sigmoid", name=f"encoder_{depth}")(features)
    return [features]


BODIES: dict[str, Callable[[Inputs, np.ndarray, Settings], list[Any]]] = {
    "cnn": cnn,
    "cnn-and-bag": cnn_and_bag,
    "cnn-gru": cnn_gru,
    "birnn-cnn": birnn_cnn,
    "lstm": recurrent,
    "gru": recurrent,
    "stacked-cnn": stacked_cnn,
    "autoencoder": encoder,
}


def lookup(table: np.ndarray, trainable: bool) -> layers.Embedding:
    rows, size = table.shape
    return layers.Embedding(rows, size, "zeros", weights=table, trainable=trainable)


def embed(inputs: Inputs, table: np.ndarray, settings: Settings) -> Any:
    """Word vectors times token weights. Dropout on the weights drops whole words."""
    channels = {"static": [False], "tuned": [True], "both": [False, True]}[settings.embedding]
    vectors = join([lookup(table, trainable)(inputs["ids"]) for trainable in channels])
    return Weigh()(vectors, layers.Dropout(settings.word_dropout)(inputs["weights"]))


def convolve(vectors: Any, settings: Settings) -> list[Any]:
    """One feature map for each height. "same" lets a text shorter than the kernel count."""
    return [layers.Conv1D(settings.filters, h, padding="same")(vectors) for h in settings.heights]


def pool(maps: Any, real: Any, settings: Settings) -> Any:
    """ReLU, then the pooling that the settings name."""
    if settings.pooling == "max":
        return MaxPooling()(maps, real)
    if settings.pooling == "attention":
        return AttentionPooling()(layers.ReLU()(maps), real)
    gamma, mu = (settings.gamma, settings.mu) if settings.pooling == "position" else (1, 1)
    return PositionPooling(gamma, mu)(layers.ReLU()(maps), real)


def join(tensors: list[Any]) -> Any:
    return layers.Concatenate()(tensors) if len(tensors) > 1 else tensors[0]
