import keras
import numpy as np
import pytest

from newscnn.cnn.layers import TopicPosterior, Weigh, WeightedSum
from newscnn.cnn.pooling import AttentionPooling, MaxPooling, PositionPooling

FEATURES = np.random.default_rng(0).random((2, 7, 3), np.float32)
REAL = np.arange(7) < [[4], [0]]


def apply(layer, *inputs):
    return keras.ops.convert_to_numpy(layer(*inputs))


def test_equation_18_by_hand():
    features = np.arange(1, 15, dtype=np.float32).reshape(1, 14, 1)
    pooled = apply(PositionPooling(1.3, 0.7), features, np.arange(14)[None] < 12)
    # A sixth of the 12 real positions is 2. They hold 1 + 2, and the rest 3 + ... + 12 = 75.
    assert pooled.item() == pytest.approx((1.3 * 3 + 0.7 * 75) / (1.3 * 2 + 0.7 * 10))


@pytest.mark.parametrize(
    ("layer", "reduce"),
    [(PositionPooling(1, 1), np.mean), (MaxPooling(), np.max), (AttentionPooling(), np.mean)],
)
def test_pooling_ignores_padding_and_gives_an_empty_document_zeros(layer, reduce):
    expected = [reduce(FEATURES[0, :4], axis=0), [0, 0, 0]]
    np.testing.assert_allclose(apply(layer, FEATURES, REAL), expected, atol=1e-6)


def test_attention_weighs_by_its_query():
    layer = AttentionPooling()
    layer.build(FEATURES.shape)
    layer.set_weights([np.array([2.0, 0, 0])])
    expected = np.average(FEATURES[0, :4], 0, np.exp(2 * np.tanh(FEATURES[0, :4, 0])))
    np.testing.assert_allclose(apply(layer, FEATURES, REAL)[0], expected, atol=1e-6)


def test_topic_posterior_by_hand():
    posterior = apply(TopicPosterior(), np.array([[[0.1, 0.6], [0, 0]]]), np.array([[0.75, 0.25]]))
    np.testing.assert_allclose(posterior, [[[1 / 3, 2 / 3], [0, 0]]], atol=1e-6)


@pytest.mark.parametrize(
    ("layer", "second"),
    [
        *((layer, REAL) for layer in (PositionPooling(2, 0.5), MaxPooling(), AttentionPooling())),
        *((layer, FEATURES[:, :, 0]) for layer in (Weigh(), WeightedSum())),
        (TopicPosterior(), FEATURES[:, 0]),
    ],
)
def test_every_layer_survives_a_keras_file(layer, second, tmp_path):
    inputs = [keras.Input(a.shape[1:], dtype=a.dtype.name) for a in (FEATURES, second)]
    keras.Model(inputs, layer(*inputs)).save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras", safe_mode=True)
    assert np.array_equal(apply(loaded, [FEATURES, second]), apply(layer, FEATURES, second))
