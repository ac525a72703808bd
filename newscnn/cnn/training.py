"""The training loop, and prediction."""

import math
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import keras
import numpy as np

from newscnn.cnn.batches import Examples, by_length, length_groups, shuffled
from newscnn.cnn.settings import NetworkSettings
from newscnn.errors import UserError
from newscnn.heap import reusing_memory
from newscnn.progress import progress

Split = tuple[Examples, np.ndarray]  # inputs, and the number of each one's class


@reusing_memory()
def train(
    model: keras.Model,
    data: Split,
    dev: Split,
    settings: NetworkSettings,
    seed: int,
    callback: Callable[[dict[str, Any]], Any] | None = None,
) -> list[dict[str, Any]]:
    """Minimise cross-entropy, and keep the epoch that is best on `dev`. Gives each epoch's scores.

    An annealed rate has reached zero by the last epoch, so then that one is kept.
    """
    (examples, labels), size = data, min(settings.batch, len(data[0]))
    rng = np.random.default_rng(seed)
    fixed = fixed_length(model)
    lengths = examples.lengths if fixed is None else np.full(len(examples), fixed)
    groups = length_groups(lengths, size, settings.epochs)
    steps = math.ceil(len(examples) / size)
    weights = np.bincount(labels)[labels] ** -float(settings.balance)
    weights = (weights / weights.mean()).astype("float32")
    model.compile(optimizer(settings, steps * settings.epochs), head_losses)

    history: list[dict[str, Any]] = []
    best, best_epoch, best_weights = (-1.0, 0.0), 0, None
    with progress(None, "network", total=steps * settings.epochs, unit="batch") as bar:
        for epoch in range(1, settings.epochs + 1):
            loss = 0.0
            for documents, length in shuffled(groups, lengths, size, rng):
                rows, counted = np.resize(documents, size), np.arange(size) < len(documents)
                batch = examples.batch(rows, length)
                loss += float(model.train_on_batch(batch, labels[rows], weights[rows] * counted))
                bar.update()
            if not math.isfinite(loss):
                raise UserError(f"the network diverged: rate={settings.rate} is too high")
            history.append({"epoch": epoch, "loss": loss * size / len(examples)})
            if len(dev[0]) and not settings.anneal:
                accuracy, dev_loss = evaluate(model, dev, settings.length)
                history[-1] |= {"dev_accuracy": accuracy, "dev_loss": dev_loss}
                bar.set_postfix(epoch=epoch, dev=f"{accuracy:.4f}", refresh=False)
                if (accuracy, -dev_loss) > best:
                    best, best_epoch = (accuracy, -dev_loss), epoch
                    best_weights = model.get_weights()
            if callback:
                callback(history[-1])
            if best_epoch and 0 < settings.patience <= (epoch - best_epoch) * steps:
                break
    if best_weights is not None:
        model.set_weights(best_weights)
    return history


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """New layers take their seeds from Python's generator. The caller gets its state back."""
    state = random.getstate()
    random.seed(int(seed))
    try:
        yield
    finally:
        random.setstate(state)


def optimizer(settings: NetworkSettings, steps: int) -> keras.optimizers.Optimizer:
    falling = keras.optimizers.schedules.PolynomialDecay(settings.rate, steps, 0.0)
    kind = keras.optimizers.Adam if settings.optimizer == "adam" else keras.optimizers.SGD
    return kind(falling if settings.anneal else settings.rate)


def head_losses(labels: Any, logits: Any) -> Any:
    """Cross-entropy. Each head of a network, (documents, heads, classes), has to be right alone."""
    repeated = keras.ops.broadcast_to(labels[:, None], logits.shape[:2])
    losses = keras.ops.sparse_categorical_crossentropy(repeated, logits, from_logits=True)
    return keras.ops.mean(losses, axis=1)


def evaluate(model: keras.Model, data: Split, longest: int) -> tuple[float, float]:
    """Accuracy and loss."""
    logits, labels = predict(model, data[0], longest).mean(axis=1), data[1]
    losses = np.logaddexp.reduce(logits, axis=1) - logits[np.arange(len(labels)), labels]
    return float(np.mean(logits.argmax(axis=1) == labels)), float(losses.mean())


def predict(model: keras.Model, examples: Examples, longest: int) -> np.ndarray:
    """Logits, (documents, heads, classes)."""
    logits = np.empty((len(examples), *model.output_shape[1:]), np.float32)
    fixed = fixed_length(model)
    lengths = examples.lengths if fixed is None else np.full(len(examples), fixed)
    for documents, rows, length in by_length(lengths, longest if fixed is None else fixed):
        batch = examples.batch(np.resize(documents, rows), length)
        logits[documents] = model.predict_on_batch(batch)[: len(documents)]
    return logits


def fixed_length(model: keras.Model) -> int | None:
    """The number of tokens that the network needs, or None if any will do."""
    return model.input["ids"].shape[1] if "ids" in model.input else 1
