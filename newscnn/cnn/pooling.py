"""WTL-CNN's position pooling as a Keras layer. Our networks train with it, and so can yours."""

from typing import Any

import keras

from newscnn.cnn.arithmetic import position_pool


@keras.saving.register_keras_serializable(package="newscnn")
class PositionPooling(keras.layers.Layer):
    """Eq. 18: a mean that weighs a document's first sixth by `gamma`, and the rest by `mu`.

    Takes features (documents, positions, filters) and a mask (documents, positions) that is false
    on the padding at the end. Gives (documents, filters).

    >>> features = keras.ops.array([[[4.0], [1.0], [1.0], [9.0]]])
    >>> mask = keras.ops.array([[True, True, True, False]])
    >>> float(PositionPooling(gamma=2, mu=1)(features, mask)[0, 0])  # (2*4 + 1 + 1) / (2 + 1 + 1)
    2.5
    """

    def __init__(self, gamma: float = 1.3, mu: float = 0.7, **options: Any) -> None:
        super().__init__(**options)
        if gamma <= 0 or mu < 0:
            raise ValueError(f"expected gamma > 0 and mu >= 0, but got gamma={gamma}, mu={mu}")
        self.gamma, self.mu = float(gamma), float(mu)

    def call(self, features: Any, is_word: Any) -> Any:
        return position_pool(keras.ops, features, is_word, self.gamma, self.mu)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"gamma": self.gamma, "mu": self.mu}
