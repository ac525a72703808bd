"""The small layers that come before the convolutions. The pooling layers are in `pooling.py`."""

import warnings
from typing import Any

import keras
from keras import ops

from newscnn.cnn.pooling import register

# Keras warns that a recurrent layer passes no mask on. None needs to: we hand masks over by name.
warnings.filterwarnings(
    "ignore", r".*of type (GRU|LSTM|Bidirectional)\) was passed an input with a mask"
)


@register
class Real(keras.layers.Layer):
    """Word ids (documents, positions) in; true for a word and false for padding out.

    >>> Real()(ops.array([[7, 3, 0]])).tolist()
    [[True, True, False]]
    """

    def call(self, ids: Any) -> Any:
        return ids > 0


@register
class Weigh(keras.layers.Layer):
    """Vectors (documents, positions, size) times weights (documents, positions).

    This is WTL-CNN's Eq. 10. Padding has weight 0, so it becomes the zeros that a convolution
    sees beyond the end of any document.
    """

    def call(self, vectors: Any, weights: Any) -> Any:
        return vectors * weights[:, :, None]


@register
class WeightedSum(keras.layers.Layer):
    """The same, summed over positions: (documents, size)."""

    def call(self, vectors: Any, weights: Any) -> Any:
        return ops.einsum("dps,dp->ds", vectors, weights)


@register
class TopicPosterior(keras.layers.Layer):
    """Each token's p(topic k | word, document), which is proportional to phi_kw theta_dk.

    Takes phi (documents, positions, topics) and theta (documents, topics).
    """

    def call(self, phi: Any, theta: Any) -> Any:
        joint = phi * theta[:, None, :]
        return joint / ops.maximum(ops.sum(joint, axis=-1, keepdims=True), 1e-30)
