"""Layer-wise pre-training with denoising autoencoders (Vincent et al., 2010; Kato and Goto).

A layer learns, without labels, to give back its input from a copy with most elements set to zero:

    y = sigmoid(W corrupt(x) + b)       loss = |x - (W' y + b')|^2

    x  inputs      W, b  encoder      W', b'  decoder

The decoder W', b' is then thrown away, and the next layer learns from y in the same way.
Departure: the inputs are standardised vectors, not probabilities, so the decoder is linear.
"""

from dataclasses import replace
from functools import partial

import keras
import numpy as np

from newscnn.cnn.arithmetic import Array
from newscnn.cnn.layers import Layers, Weights
from newscnn.cnn.model import Model
from newscnn.cnn.networks import encode
from newscnn.cnn.settings import NetworkSettings
from newscnn.cnn.training import optimizer
from newscnn.errors import UserError
from newscnn.progress import progress


def denoise(net: Layers, x: Array, depth: int) -> Array:
    # Dropout also scales up what it keeps, so the layer later sees clean input at this scale.
    code = encode(net, net.dropout(x, net.settings.noise), depth)
    return net.dense("decoder", code, x.shape[1])


def squared_error(x: Array, decoded: Array) -> Array:
    return keras.ops.sum((x - decoded) ** 2, axis=1)


def pretrain(inputs: np.ndarray, settings: NetworkSettings, seed: int) -> Weights:
    """The weights of the layers encoder_0, encoder_1, ... `inputs` is (documents, size)."""
    rng, size = np.random.default_rng(seed), min(settings.batch, len(inputs))
    steps = len(inputs) // size
    encoders: Weights = {}
    own_rate = replace(settings, rate=settings.pretrain_rate)
    for depth in range(settings.layers):
        denoise(start := Layers({}, settings, rng), inputs[:1], depth)
        model = Model(partial(denoise, depth=depth), start.weights, settings, seed + depth)
        model.compile(optimizer(own_rate, steps * settings.pretrain_epochs), squared_error)
        for _ in progress(range(settings.pretrain_epochs), "pre-training", unit="epoch"):
            for batch in np.split(rng.permutation(inputs)[: steps * size], steps):
                model.train_on_batch(batch, batch)
        encoders |= {name: w for name, w in model.numpy_weights().items() if "encoder" in name}
        if not all(np.isfinite(weights).all() for weights in encoders.values()):
            raise UserError(f"pre-training diverged: pretrain_rate={own_rate.rate} is too high")
        inputs = encode(Layers(encoders, settings), inputs, depth)
    return encoders
