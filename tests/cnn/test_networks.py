from functools import partial

import numpy as np
import pytest

from newscnn.cnn.batches import Examples
from newscnn.cnn.model import Model
from newscnn.cnn.networks import BODIES, logits
from newscnn.cnn.prediction import first_weights, predict
from newscnn.cnn.settings import NetworkSettings


@pytest.mark.parametrize(
    "changes",
    [
        *({"network": name} for name in BODIES),
        {"pooling": "attention", "embedding": "both", "hidden": 3},
        {"pooling": "max", "embedding": "static"},
        {"pooling": "average"},
    ],
    ids=str,
)
def test_numpy_predicts_what_keras_would(changes):
    rng, settings = (
        np.random.default_rng(0),
        NetworkSettings(filters=5, units=2, length=9, **changes),
    )

    def random(*shape):
        return rng.random(shape, np.float32)

    tokens = {"ids": rng.integers(1, 6, 13), "weights": random(13)}
    whole = {"topics": random(3, 4), "mean": random(3, 4)}
    whole |= {"bag": rng.integers(6, size=(3, 2)), "bag_weights": random(3, 2)}
    examples = Examples(np.array([0, 9, 9, 13]), tokens, whole)
    weights = first_weights(random(6, 4), examples, settings, 3, seed=0)
    weights = {name: w + random(*w.shape) / 4 for name, w in weights.items()}  # no zeros
    model = Model(partial(logits, classes=3), weights, settings, seed=0)
    expected = model.predict_on_batch(examples.batch(np.arange(3), 9))
    np.testing.assert_allclose(predict(weights, examples, settings, 3), expected, atol=1e-4)
    assert np.ptp(expected, axis=0).min() > 1e-3
