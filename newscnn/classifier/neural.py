"""The neural half of a classifier: `Features`, and the Keras network that reads them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from newscnn.classifier.features import Features
from newscnn.classifier.inputs import embedding, examples
from newscnn.classifier.recipes import Recipe
from newscnn.cnn import autoencoder, networks, storage, training
from newscnn.corpus.corpus import Corpus
from newscnn.corpus.labelled import Labelled
from newscnn.storage.archive import Part

EXAMPLES = 96_000  # what the network is shown when the recipe leaves the epochs open


@dataclass(eq=False)
class Neural:
    features: Features
    network: Any

    @classmethod
    def untrained(cls, features: Features, texts: list[Corpus], classes: int, seed: int) -> Self:
        """A new network. An autoencoder is pre-trained on the texts, which need no labels."""
        recipe, shapes = features.recipe, examples(features, Corpus.of([]))
        network = networks.build(recipe, shapes, embedding(features, seed), classes, seed)
        if recipe.network == "autoencoder" and recipe.pretrain_epochs:
            means = [examples(features, text).per_document["mean"] for text in texts]
            autoencoder.pretrain(network, np.concatenate(means), recipe, seed)
        return cls(features, network)

    def train(
        self, data: Labelled, dev: Labelled, recipe: Recipe, seed: int, callback: Callable | None
    ) -> list[dict[str, Any]]:
        """Gives each epoch's scores."""
        if not recipe.epochs:  # a small corpus needs more passes, and more steps in each
            epochs = int(np.clip(round(EXAMPLES / len(data.corpus)), 4, 20))
            batch = int(np.clip(len(data.corpus) // 16, 1, recipe.batch))
            recipe = replace(recipe, epochs=epochs, batch=batch)
        train, held = ((examples(self.features, corpus), labels) for corpus, labels in (data, dev))
        return training.train(self.network, train, held, recipe, seed, callback)

    def scores(self, corpus: Corpus) -> np.ndarray:
        """Logits, (documents, heads, classes)."""
        longest = self.features.recipe.length
        return training.predict(self.network, examples(self.features, corpus), longest)

    def to_parts(self) -> dict[str, Part]:
        network = {"model.keras": storage.to_bytes(self.network)}
        return self.features.to_parts() | {"network": network}

    @classmethod
    def from_parts(cls, parts: dict[str, Part], recipe: Recipe, classes: int) -> Self:
        features = Features.from_parts(parts, recipe)
        network = storage.from_bytes(parts["network"]["model.keras"])
        rows = {getattr(layer, "input_dim", features.known + 1) for layer in network.layers}
        wanted = examples(features, Corpus.of([]))
        fits = set(network.input) == {*wanted.per_token, *wanted.per_document} and all(
            network.input[name].shape[1:] == values.shape[1:]
            for name, values in wanted.per_document.items()
        )
        if rows != {features.known + 1} or network.output_shape[2] != classes or not fits:
            raise ValueError("the network disagrees with the vocabulary, topics or labels")
        if not all(np.isfinite(weights).all() for weights in network.get_weights()):
            raise ValueError("some of the network's weights are NaN or infinite")
        return cls(features, network)
