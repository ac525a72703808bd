import keras
import numpy as np
import pytest

from newscnn.cnn import arithmetic
from newscnn.cnn.layers import Layers
from newscnn.cnn.pooling import PositionPooling
from newscnn.cnn.settings import NetworkSettings

FEATURES = np.random.default_rng(0).random((2, 7, 3), np.float32)
IS_WORD = np.arange(7) < [[4], [0]]


def layers():
    return Layers({}, NetworkSettings(filters=5, units=2), np.random.default_rng(0))


def test_equation_18_by_hand():
    features = np.arange(1, 15, dtype=np.float32).reshape(1, 14, 1)
    pooled = PositionPooling(1.3, 0.7)(features, np.arange(14)[None] < 12)
    # A sixth of the 12 real positions is 2. They hold 1 + 2, and the rest 3 + ... + 12 = 75.
    assert pooled.item() == pytest.approx((1.3 * 3 + 0.7 * 75) / (1.3 * 2 + 0.7 * 10))


@pytest.mark.parametrize(
    ("pool", "arguments", "reduce"),
    [
        (arithmetic.position_pool, (1, 1), np.mean),
        (arithmetic.max_pool, (), np.max),
        (arithmetic.attention_pool, (np.zeros(3),), np.mean),
    ],
)
def test_pooling_ignores_padding_and_gives_an_empty_document_zeros(pool, arguments, reduce):
    expected = [reduce(FEATURES[0, :4], axis=0), [0, 0, 0]]
    np.testing.assert_allclose(pool(np, FEATURES, IS_WORD, *arguments), expected, atol=1e-6)


def test_attention_weighs_by_its_query():
    pooled = arithmetic.attention_pool(np, FEATURES, IS_WORD, np.array([2.0, 0, 0]))
    expected = np.average(FEATURES[0, :4], 0, np.exp(2 * np.tanh(FEATURES[0, :4, 0])))
    np.testing.assert_allclose(pooled[0], expected, atol=1e-6)


def test_topic_posterior_by_hand():
    phi, theta = np.array([[[0.1, 0.6], [0, 0]]]), np.array([[0.75, 0.25]])
    posterior = arithmetic.topic_posterior(np, phi, theta)
    np.testing.assert_allclose(posterior, [[[1 / 3, 2 / 3], [0, 0]]], atol=1e-6)


@pytest.mark.parametrize("height", [1, 2, 3, 4, 9])
def test_convolution_equals_kerass_own(height):
    theirs = keras.layers.Conv1D(5, height, padding="same", bias_initializer="ones")
    expected = theirs(FEATURES)
    ours = arithmetic.convolve(np, FEATURES, *theirs.get_weights())
    np.testing.assert_allclose(ours, expected, atol=1e-5)


@pytest.mark.parametrize("positions", [1, 6, 7])
def test_window_pooling_equals_kerass_own(positions):
    expected = keras.layers.MaxPooling1D(4, 2, "same")(FEATURES[:, :positions])
    assert np.array_equal(arithmetic.window_pool(np, FEATURES[:, :positions]), expected)


@pytest.mark.parametrize(("name", "kind"), [("gru", keras.layers.GRU), ("lstm", keras.layers.LSTM)])
def test_recurrent_layers_equal_kerass_own(name, kind):
    net, theirs = layers(), kind(2)
    ours = getattr(net, name)("r", FEATURES, IS_WORD)[:, -1]
    theirs.build(FEATURES.shape)
    bias = [net.weights["r_bias"], net.weights["r_state_bias"]] if name == "gru" else None
    theirs.set_weights(
        [net.weights["r"], net.weights["r_state"], np.array(bias or net.weights["r_bias"])]
    )
    np.testing.assert_allclose(ours, theirs(FEATURES, mask=IS_WORD), atol=1e-5)


def test_position_pooling_survives_a_keras_file(tmp_path):
    layer = PositionPooling(2, 0.5)
    inputs = [keras.Input(a.shape[1:], dtype=a.dtype.name) for a in (FEATURES, IS_WORD)]
    keras.Model(inputs, layer(*inputs)).save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras", safe_mode=True)
    assert np.array_equal(loaded([FEATURES, IS_WORD]), layer(FEATURES, IS_WORD))
