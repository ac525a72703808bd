"""The training loop."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import keras
import numpy as np

from newscnn.cnn.batches import Examples, length_groups, shuffled
from newscnn.cnn.layers import Weights
from newscnn.cnn.model import Model
from newscnn.cnn.networks import logits
from newscnn.cnn.prediction import predict
from newscnn.cnn.settings import NetworkSettings
from newscnn.errors import UserError
from newscnn.heap import reusing_memory
from newscnn.progress import progress


class Split(NamedTuple):
    examples: Examples
    targets: np.ndarray  # (documents, classes): true for a document's own
    importance: np.ndarray  # (documents,) how much each counts in the loss
    multi: bool = False  # whether a document may have any number of labels


@reusing_memory()
def train(
    start: Weights,
    data: Split,
    dev: Split,
    settings: NetworkSettings,
    seed: int,
    callback: Callable[[dict[str, Any]], Any] | None = None,
) -> tuple[Weights, list[dict[str, Any]]]:
    """Minimise cross-entropy. Gives the weights of the best epoch on `dev`, and each one's scores.

    An annealed rate has reached zero by the last epoch, so then that one is kept.
    """
    examples, targets, importance = data.examples, data.targets, balanced(data, settings.balance)
    size, rng = min(settings.batch, len(examples)), np.random.default_rng(seed)
    lengths = examples.padded_lengths(settings)
    groups = length_groups(lengths, size, settings.epochs)
    steps = math.ceil(len(examples) / size)
    model = Model(partial(logits, classes=targets.shape[1]), start, settings, seed)
    model.compile(optimizer(settings, steps * settings.epochs), head_losses(data.multi))

    history: list[dict[str, Any]] = []
    best, best_epoch, best_weights = (-1.0, 0.0), 0, None
    with progress(None, "network", total=steps * settings.epochs, unit="batch") as bar:
        for epoch in range(1, settings.epochs + 1):
            loss = 0.0
            for documents, length in shuffled(groups, lengths, size, rng):
                rows, counted = np.resize(documents, size), np.arange(size) < len(documents)
                batch = examples.batch(rows, length)
                loss += float(
                    model.train_on_batch(batch, targets[rows], importance[rows] * counted)
                )
                bar.update()
            if not math.isfinite(loss):
                raise UserError(f"the network diverged: rate={settings.rate} is too high")
            history.append({"epoch": epoch, "loss": loss * size / len(examples)})
            if len(dev.examples) and not settings.anneal:
                weights = model.numpy_weights()
                accuracy, dev_loss = evaluate(weights, dev, settings)
                history[-1] |= {"dev_accuracy": accuracy, "dev_loss": dev_loss}
                bar.set_postfix(epoch=epoch, dev=f"{accuracy:.4f}", refresh=False)
                if (accuracy, -dev_loss) > best:
                    best, best_epoch, best_weights = (accuracy, -dev_loss), epoch, weights
            if callback:
                callback(history[-1])
            if best_epoch and 0 < settings.patience <= (epoch - best_epoch) * steps:
                break
    return best_weights or model.numpy_weights(), history


def balanced(data: Split, power: float) -> np.ndarray:
    """Each document's importance over its class's size to this power, at mean 1."""
    counts = data.targets.sum(axis=0)
    sizes = np.where(data.targets, counts, counts.max() or 1).min(axis=1)  # its rarest class's
    importance = data.importance * sizes ** -float(power)
    return (importance / importance.mean()).astype(np.float32)


def optimizer(settings: NetworkSettings, steps: int) -> keras.optimizers.Optimizer:
    falling = keras.optimizers.schedules.PolynomialDecay(settings.rate, steps, 0.0)
    kind = keras.optimizers.Adam if settings.optimizer == "adam" else keras.optimizers.SGD
    return kind(falling if settings.anneal else settings.rate)


def head_losses(multi: bool) -> Callable[[Any, Any], Any]:
    """Cross-entropy. Each head of a network, (documents, heads, classes), has to be right alone."""

    def loss(targets: Any, logits: Any) -> Any:
        ops = keras.ops
        repeated = ops.broadcast_to(targets[:, None], logits.shape)
        if multi:  # a yes or no for each class
            return ops.mean(ops.sum(ops.binary_crossentropy(repeated, logits, True), 2), axis=1)
        return ops.mean(ops.categorical_crossentropy(repeated, logits, True), axis=1)

    return loss


def evaluate(weights: Weights, data: Split, settings: NetworkSettings) -> tuple[float, float]:
    """Accuracy and loss."""
    scores = predict(weights, data.examples, settings, data.targets.shape[1]).mean(axis=1)
    chosen = scores > 0 if data.multi else np.eye(scores.shape[1])[scores.argmax(axis=1)]
    right = (chosen == data.targets).all(axis=1)
    losses = head_losses(data.multi)(data.targets.astype(np.float32), scores[:, None])
    return float(right.mean()), float(keras.ops.mean(losses))
