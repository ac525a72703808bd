"""Running a network in NumPy. Nothing here imports Keras, or changes a trained network."""

import numpy as np

from newscnn.cnn.batches import Examples, by_length
from newscnn.cnn.layers import Layers, Weights
from newscnn.cnn.networks import logits
from newscnn.cnn.settings import NetworkSettings


def predict(
    weights: Weights, examples: Examples, settings: NetworkSettings, classes: int
) -> np.ndarray:
    """Logits, (documents, heads, classes)."""
    net = Layers(weights, settings)
    result = np.empty((len(examples), settings.design.heads, classes), np.float32)
    for documents, length in by_length(examples.padded_lengths(settings)):
        result[documents] = logits(net, examples.batch(documents, length), classes)
    return result


def first_weights(
    table: np.ndarray, examples: Examples, settings: NetworkSettings, classes: int, seed: int
) -> Weights:
    """A new network's. One pass over a document makes them, as each layer asks for its own."""
    net = Layers({"table": table}, settings, np.random.default_rng(seed))
    logits(net, examples.batch(np.arange(1), examples.padded_lengths(settings)[0]), classes)
    if settings.embedding == "tuned" and not settings.design.topic_table:
        del net.weights["table"]  # it was only the start of the tuned one
    return net.weights
