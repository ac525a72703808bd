"""The neural half of a classifier: `Features`, and the Keras network that reads them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from newscnn.archive import Part
from newscnn.classifier.features import Features
from newscnn.classifier.recipes import Recipe
from newscnn.cnn import autoencoder, networks, storage, training
from newscnn.corpus.corpus import Corpus

Labelled = tuple[Corpus, np.ndarray]

EXAMPLES = 96_000  # what the network is shown when the recipe leaves the epochs open


@dataclass(eq=False)
class Neural:
    features: Features
    network: Any

    @classmethod
    def untrained(cls, features: Features, texts: list[Corpus], classes: int, seed: int) -> Self:
        """A new network. An autoencoder is pre-trained on the texts, which need no labels."""
        recipe, none = features.recipe, features.examples(texts[0].select([]))
        network = networks.build(recipe, none, features.table(seed), classes, seed)
        if recipe.network == "autoencoder" and recipe.pretrain_epochs:
            means = [features.examples(text).per_document["mean"] for text in texts]
            autoencoder.pretrain(network, np.concatenate(means), recipe, seed)
        return cls(features, network)

    def train(
        self, data: Labelled, dev: Labelled, recipe: Recipe, seed: int, callback: Callable | None
    ) -> list[dict[str, Any]]:
        """Gives each epoch's scores."""
        if not recipe.epochs:  # a small corpus needs more passes, and more steps in each
            epochs = int(np.clip(round(EXAMPLES / len(data[0])), 4, 20))
            batch = int(np.clip(len(data[0]) // 16, 1, recipe.batch))
            recipe = replace(recipe, epochs=epochs, batch=batch)
        train, held = ((self.features.examples(corpus), labels) for corpus, labels in (data, dev))
        return training.train(self.network, train, held, recipe, seed, callback)

    def scores(self, corpus: Corpus) -> np.ndarray:
        """Logits, (documents, heads, classes)."""
        examples = self.features.examples(corpus)
        return training.predict(self.network, examples, self.features.recipe.length)

    def to_parts(self) -> dict[str, Part]:
        return self.features.to_parts() | {
            "network": {"model.keras": storage.to_bytes(self.network)}
        }

    @classmethod
    def from_parts(cls, parts: dict[str, Part], recipe: Recipe, classes: int) -> Self:
        features = Features.from_parts(parts, recipe)
        network = storage.from_bytes(parts["network"]["model.keras"])
        rows = {getattr(layer, "input_dim", features.known + 1) for layer in network.layers}
        inputs = features.examples(Corpus.of([[]])).batch(np.zeros(1, int), 1)
        fits = all(
            inputs[name].shape[1] == (t.shape[1] or 1) or name in ("ids", "weights")
            for name, t in network.input.items()
        )
        if rows != {features.known + 1} or network.output_shape[2] != classes or not fits:
            raise ValueError("the network disagrees with the vocabulary, topics or labels")
        if not all(np.isfinite(weights).all() for weights in network.get_weights()):
            raise ValueError("some of the network's weights are NaN or infinite")
        return cls(features, network)
