"""The layers that have weights, run in NumPy. `model.py` runs the same ones in Keras.

A layer asks for its weights by name and shape. So one pass over an empty document makes a new
network's weights, or checks the shapes of a stored one's.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from newscnn.cnn import arithmetic
from newscnn.cnn.arithmetic import Array
from newscnn.cnn.settings import NetworkSettings

Weights = dict[str, np.ndarray]


class Layers:
    """Given `rng`, a weight that is missing is made. `weights["table"]` holds the word vectors."""

    ops: Any = np

    def __init__(
        self, weights: Weights, settings: NetworkSettings, rng: np.random.Generator | None = None
    ) -> None:
        self.weights, self.settings, self.rng = weights, settings, rng

    def weight(self, name: str, shape: tuple[int, ...], start: Callable[..., Any]) -> Array:
        if self.rng and name not in self.weights:
            self.weights[name] = start(shape, self.rng).astype(np.float32)
        if tuple(self.weights[name].shape) != shape:
            raise ValueError(f"the network disagrees with the rest of the model about {name}")
        return self.weights[name]

    def look_up(self, name: str, ids: Array, scale: float = 1.0) -> Array:
        """Rows of a table. One that is to be tuned starts as `scale` times the word vectors."""
        if self.rng and name not in self.weights:
            self.weights[name] = scale * self.weights["table"]
        return self.ops.take(self.weights[name], ids, axis=0)

    def dense(
        self, name: str, x: Array, units: int, bias: Callable[..., Any] | None = None
    ) -> Array:
        kernel = self.weight(name, (x.shape[-1], units), glorot)
        offset = self.weight(f"{name}_bias", (units,), bias or zeros)
        return arithmetic.dense(self.ops, x, kernel, offset)

    def convolve(self, name: str, vectors: Array, height: int) -> Array:
        filters = self.settings.filters
        kernel = self.weight(name, (height, vectors.shape[-1], filters), glorot)
        bias = self.weight(f"{name}_bias", (filters,), zeros)
        return arithmetic.convolve(self.ops, vectors, kernel, bias)

    def attention_pool(self, name: str, features: Array, is_word: Array) -> Array:
        query = self.weight(name, (features.shape[-1],), zeros)
        return arithmetic.attention_pool(self.ops, features, is_word, query)

    def position_pool(self, features: Array, is_word: Array) -> Array:
        gamma, mu = self.settings.gamma, self.settings.mu
        return arithmetic.position_pool(self.ops, features, is_word, gamma, mu)

    def gru(self, name: str, vectors: Array, is_word: Array) -> Array:
        """The state at every position."""
        units = self.settings.units
        gates = self.dense(name, vectors, 3 * units)
        kernel = self.weight(f"{name}_state", (units, 3 * units), orthogonal)
        bias = self.weight(f"{name}_state_bias", (3 * units,), zeros)
        return self.recur(arithmetic.gru_step, (kernel, bias), gates, is_word, units)

    def lstm(self, name: str, vectors: Array, is_word: Array) -> Array:
        units = self.settings.units
        gates = self.dense(name, vectors, 4 * units, bias=remembering)
        kernel = self.weight(f"{name}_state", (units, 4 * units), orthogonal)
        return self.recur(arithmetic.lstm_step, (kernel,), gates, is_word, 2 * units)[:, :, :units]

    def recur(
        self, step: Callable[..., Array], weights: tuple, gates: Array, is_word: Array, size: int
    ) -> Array:
        """Step through the positions from a state of zeros. Padding leaves the state as it is."""
        ops = self.ops

        def advance(state: Array, position: tuple[Array, Array]) -> tuple[Array, Array]:
            x, moves = position
            state = ops.where(moves[:, None], step(ops, state, x, *weights), state)
            return state, state

        by_position = ops.swapaxes(gates, 0, 1), ops.swapaxes(is_word, 0, 1)
        _, states = self.scan(advance, ops.zeros((gates.shape[0], size), "float32"), by_position)
        return ops.swapaxes(states, 0, 1)

    def scan(self, advance: Callable[..., Any], state: Array, inputs: tuple) -> tuple[Array, Array]:
        states = []
        for position in zip(*inputs, strict=True):
            state, _ = advance(state, position)
            states.append(state)
        return state, np.stack(states)

    def dropout(self, x: Array, rate: float) -> Array:
        return x  # only training drops anything


def zeros(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return np.zeros(shape)


def glorot(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Small enough that a signal keeps its size from layer to layer (Glorot and Bengio, 2010)."""
    *window, inputs, outputs = shape
    limit = math.sqrt(6 / (math.prod(window) * (inputs + outputs)))
    return rng.uniform(-limit, limit, shape)


def orthogonal(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return np.linalg.qr(rng.normal(size=shape[::-1])).Q.T


def remembering(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """An LSTM's biases, with the gate that keeps the memory set ajar."""
    return np.repeat([0.0, 1.0, 0.0, 0.0], shape[0] // 4)
