from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscnn.cnn import autoencoder, networks, training
from newscnn.cnn.batches import Examples, by_length, length_groups, shuffled
from newscnn.cnn.settings import NetworkSettings

SETTINGS = NetworkSettings(network="autoencoder", units=8, dropout=0.0, rate=0.05, batch=16)
MEANS = np.random.default_rng(0).normal(size=(40, 4)).astype(np.float32)
EXAMPLES, LABELS = Examples(np.zeros(41, int), {}, {"mean": MEANS}), (MEANS[:, 0] > 0) * 1


def network():
    return networks.build(SETTINGS, EXAMPLES, np.zeros((1, 4)), 2, seed=0)


@given(st.lists(st.integers(0, 600), min_size=1, max_size=200), st.integers(1, 8))
def test_batches_hold_each_document_once_and_whole(lengths, size):
    lengths = np.array(lengths)
    epoch = shuffled(length_groups(lengths, size, 100), lengths, size, np.random.default_rng(0))
    for batches in (epoch, list(by_length(lengths, 600))):
        assert sorted(np.concatenate([batch[0] for batch in batches])) == list(range(len(lengths)))
        assert all(lengths[batch[0]].max() <= batch[-1] for batch in batches)


def test_the_best_epoch_is_kept():
    model, opposite = network(), (EXAMPLES, 1 - LABELS)  # learning only makes this worse
    history = training.train(model, (EXAMPLES, LABELS), opposite, SETTINGS, 0)
    scores = [epoch["dev_accuracy"] for epoch in history]
    assert training.evaluate(model, opposite, 1)[0] == max(scores) > scores[-1]


def test_patience_stops_early():
    settings = replace(SETTINGS, patience=6)  # two epochs
    history = training.train(network(), (EXAMPLES, LABELS), (EXAMPLES, 1 - LABELS), settings, 0)
    best = max(history, key=lambda epoch: epoch["dev_accuracy"])
    assert len(history) == best["epoch"] + 2 < settings.epochs


def test_the_reported_loss_counts_each_document_once():
    data, still = (EXAMPLES, LABELS), replace(SETTINGS, rate=1e-9, epochs=2)
    last = training.train(network(), data, data, still, 0)[-1]
    assert last["loss"] == pytest.approx(last["dev_loss"], rel=1e-4)


def test_pretraining_learns_to_see_through_noise():
    signs = np.sign(MEANS[:, :1])  # all four inputs say the same, so any one can restore the rest
    model = network()

    def contrast():
        codes = np.asarray(model.get_layer("encoder_0")(np.vstack([np.eye(4), -np.eye(4)])))
        return np.corrcoef(codes[:4] - codes[4:]).min()

    before = contrast()
    autoencoder.pretrain(
        model, signs * np.ones(4, "f"), replace(SETTINGS, noise=0.5, pretrain_epochs=200), 0
    )
    assert before < 0.5 and contrast() > 0.8
