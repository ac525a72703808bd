"""Layer-wise pre-training with denoising autoencoders (Vincent et al., 2010; Kato and Goto).

A layer learns, without labels, to give back its input from a copy with most elements set to zero:

    y = sigmoid(W corrupt(x) + b)       loss = |x - (W' y + b')|^2

    x  inputs      W, b  encoder      W', b'  decoder

The decoder W', b' is then thrown away, and the next layer learns from y in the same way.
Departure: the inputs are standardised vectors, not probabilities, so the decoder is linear.
"""

import keras
import numpy as np
from keras import layers

from newscnn.cnn.settings import NetworkSettings
from newscnn.cnn.training import optimizer, seeded
from newscnn.progress import progress


def pretrain(model: keras.Model, inputs: np.ndarray, settings: NetworkSettings, seed: int) -> None:
    """Train the model's layers encoder_0, encoder_1, ... in turn. `inputs` is (documents, size)."""
    rng, size = np.random.default_rng(seed), min(settings.batch, len(inputs))
    steps = len(inputs) // size
    for depth in range(settings.layers):
        encoder, width = model.get_layer(f"encoder_{depth}"), inputs.shape[1]
        # Dropout also scales up what it keeps, so the layer later sees clean input at this scale.
        with seeded(seed + depth + 1):
            corrupt, decoder = layers.Dropout(settings.noise), layers.Dense(width)
        denoiser = keras.Sequential([keras.Input((width,)), corrupt, encoder, decoder])
        denoiser.compile(
            optimizer(settings, steps * settings.pretrain_epochs), "mean_squared_error"
        )
        for _ in progress(range(settings.pretrain_epochs), "pre-training", unit="epoch"):
            for batch in np.split(rng.permutation(inputs)[: steps * size], steps):
                denoiser.train_on_batch(batch, batch)
        inputs = keras.ops.convert_to_numpy(encoder(inputs))
