from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscnn.cnn import autoencoder, training
from newscnn.cnn.batches import Examples, by_length, length_groups, shuffled
from newscnn.cnn.layers import Layers
from newscnn.cnn.networks import encode
from newscnn.cnn.prediction import first_weights
from newscnn.cnn.settings import NetworkSettings
from newscnn.errors import UserError

SETTINGS = NetworkSettings(network="autoencoder", units=8, dropout=0.0, rate=0.05, batch=16)
MEANS = np.random.default_rng(0).normal(size=(40, 4)).astype(np.float32)
EXAMPLES = Examples(np.zeros(41, int), {}, {"mean": MEANS})
DATA = training.Split(EXAMPLES, MEANS[:, :1] * [-1, 1] > 0, np.ones(40))
OPPOSITE = DATA._replace(targets=~DATA.targets)  # learning only makes this worse
START = first_weights(np.zeros((1, 4)), EXAMPLES, SETTINGS, 2, seed=0)


@given(st.lists(st.integers(1, 600), min_size=1, max_size=200), st.integers(1, 8))
def test_batches_hold_each_document_once_and_whole(lengths, size):
    lengths = np.array(lengths)
    epoch = shuffled(length_groups(lengths, size, 100), lengths, size, np.random.default_rng(0))
    for batches in (epoch, list(by_length(lengths))):
        assert sorted(np.concatenate([batch[0] for batch in batches])) == list(range(len(lengths)))
        assert all(lengths[batch[0]].max() <= batch[-1] for batch in batches)


def test_the_best_epoch_is_kept():
    weights, history = training.train(START, DATA, OPPOSITE, SETTINGS, 0)
    scores = [epoch["dev_accuracy"] for epoch in history]
    assert training.evaluate(weights, OPPOSITE, SETTINGS)[0] == max(scores) > scores[-1]


def test_patience_stops_early():
    settings = replace(SETTINGS, patience=6)  # two epochs
    _, history = training.train(START, DATA, OPPOSITE, settings, 0)
    best = max(history, key=lambda epoch: epoch["dev_accuracy"])
    assert len(history) == best["epoch"] + 2 < settings.epochs


def test_the_reported_loss_counts_each_document_once():
    last = training.train(START, DATA, DATA, replace(SETTINGS, rate=1e-9, epochs=2), 0)[1][-1]
    assert last["loss"] == pytest.approx(last["dev_loss"], rel=1e-4)


def test_pretraining_learns_to_see_through_noise():
    signs = np.sign(MEANS[:, :1])  # all four inputs say the same, so any one can restore the rest

    def contrast(weights):
        codes = encode(Layers(weights, SETTINGS), np.vstack([np.eye(4), -np.eye(4)]), 0)
        return np.corrcoef(codes[:4] - codes[4:]).min()

    settings = replace(SETTINGS, noise=0.5, pretrain_epochs=200, pretrain_rate=SETTINGS.rate)
    assert contrast(START) < 0.5
    assert contrast(autoencoder.pretrain(signs * np.ones(4, "f"), settings, 0)) > 0.8


def test_pre_training_that_diverges_blames_its_own_rate():
    settings = replace(SETTINGS, optimizer="sgd", pretrain_epochs=50, pretrain_rate=1000.0)
    inputs = np.random.default_rng(0).normal(size=(32, 4)).astype("f")
    with pytest.raises(UserError, match="pretrain_rate=1000"):
        autoencoder.pretrain(inputs, settings, 0)
