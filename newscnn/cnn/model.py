"""A network as a Keras model, for training: the layers of `layers.py`, on Keras's variables."""

from collections.abc import Callable
from typing import Any

import keras

from newscnn.cnn.arithmetic import Array
from newscnn.cnn.layers import Layers, Weights
from newscnn.cnn.pooling import PositionPooling
from newscnn.cnn.settings import NetworkSettings

Forward = Callable[[Layers, Any], Array]


class Model(keras.Model):
    """`forward(layers, batch)` is the network. Of the `weights`, all but `table` are tuned."""

    def __init__(
        self, forward: Forward, weights: Weights, settings: NetworkSettings, seed: int
    ) -> None:
        super().__init__()
        self.forward, self.settings = forward, settings
        self.named = {
            name: keras.Variable(values, trainable=name != "table", name=name)
            for name, values in weights.items()
        }
        self.pooling = PositionPooling(settings.gamma, settings.mu)
        self.seeds = keras.random.SeedGenerator(int(seed))
        self.built = self.pooling.built = True

    def call(self, batch: Any, training: bool = False) -> Array:
        return self.forward(KerasLayers(self, training), batch)

    def numpy_weights(self) -> Weights:
        return {name: variable.numpy() for name, variable in self.named.items()}


class KerasLayers(Layers):
    """The few steps that are not the same in Keras as in NumPy."""

    ops = keras.ops

    def __init__(self, model: Model, training: bool) -> None:
        super().__init__({name: v.value for name, v in model.named.items()}, model.settings)
        self.model, self.training = model, training

    def position_pool(self, features: Array, is_word: Array) -> Array:
        return self.model.pooling(features, is_word)

    def scan(self, advance: Callable[..., Any], state: Array, inputs: tuple) -> tuple[Array, Array]:
        return keras.ops.scan(advance, state, inputs)

    def dropout(self, x: Array, rate: float) -> Array:
        return keras.random.dropout(x, rate, seed=self.model.seeds) if self.training and rate else x
