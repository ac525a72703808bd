"""Pooling: from a feature at every position of a document to one for the whole.

Each layer takes features (documents, positions, filters) and a mask (documents, positions) that is
false on the padding at the end. It gives (documents, filters), and zeros for an empty document.
Padding takes no part, so a result does not depend on what else is in the batch.
"""

from typing import Any

import keras
from keras import ops

register = keras.saving.register_keras_serializable(package="newscnn")


@register
class PositionPooling(keras.layers.Layer):
    """WTL-CNN's Eq. 18: a mean in which the opening, where news puts its gist, counts for more.

        pooled = sum_t a_t c_t / sum_t a_t      a_t = gamma in the first sixth, and mu after it

    The sixth is of the document's own length, rounded up. The paper prints the denominator in
    another place; with it here, gamma = mu is plain average pooling.

    >>> features = ops.array([[[4.0], [1.0], [1.0], [9.0]]])
    >>> mask = ops.array([[True, True, True, False]])
    >>> float(PositionPooling(gamma=2, mu=1)(features, mask)[0, 0])  # (2*4 + 1 + 1) / (2 + 1 + 1)
    2.5
    """

    def __init__(self, gamma: float = 1.3, mu: float = 0.7, **options: Any) -> None:
        super().__init__(**options)
        if gamma <= 0 or mu < 0:
            raise ValueError(f"expected gamma > 0 and mu >= 0, but got gamma={gamma}, mu={mu}")
        self.gamma, self.mu = float(gamma), float(mu)

    def call(self, features: Any, real: Any) -> Any:
        real = ops.cast(real, features.dtype)
        before, length = ops.cumsum(real, axis=1) - 1, ops.sum(real, axis=1, keepdims=True)
        return weighted_mean(features, real * ops.where(6 * before < length, self.gamma, self.mu))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"gamma": self.gamma, "mu": self.mu}


@register
class MaxPooling(keras.layers.Layer):
    """Each filter's strongest response (Kim, 2014), after a ReLU."""

    def call(self, features: Any, real: Any) -> Any:
        # The ReLU commutes with the maximum, and costs far less after it.
        return ops.relu(ops.max(ops.where(real[:, :, None], features, -1.0), axis=1))


@register
class AttentionPooling(keras.layers.Layer):
    """A mean under learned weights: a_t = exp(q . tanh(c_t))."""

    def build(self, features_shape: tuple[int, ...]) -> None:
        self.query = self.add_weight(shape=features_shape[-1:], initializer="zeros")

    def call(self, features: Any, real: Any) -> Any:
        scores = ops.where(real, ops.matmul(ops.tanh(features), self.query), -1e9)
        return weighted_mean(features, ops.softmax(scores) * ops.cast(real, features.dtype))


def weighted_mean(features: Any, weights: Any) -> Any:
    total = ops.maximum(ops.sum(weights, axis=1, keepdims=True), 1e-9)
    return ops.einsum("dpf,dp->df", features, weights / total)
