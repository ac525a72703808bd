"""The network member: `Features`, and a network that reads them. Only training imports Keras."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from newscnn.classifier.lesson import Labelled, Lesson
from newscnn.classifier.members.features import Features
from newscnn.classifier.members.inputs import examples, first_table
from newscnn.classifier.recipes import Recipe
from newscnn.cnn.layers import Weights
from newscnn.cnn.prediction import first_weights, predict
from newscnn.corpus.corpus import Corpus
from newscnn.storage.archive import Part, array_in
from newscnn.storage.rounding import rounded
from newscnn.topics import LDA

EXAMPLES = 96_000  # what the network is shown when the recipe leaves the epochs open
PROBES = 512  # made-up documents


@dataclass(eq=False)
class Network:
    SAY: ClassVar[float] = 0

    features: Features
    weights: Weights
    classes: int

    @classmethod
    def fit(cls, lesson: Lesson) -> tuple[Self, list[np.ndarray]]:
        """Training is slow, so with one fold the network that is judged is the one that stays."""
        data, ((kept, held, _), *others) = lesson.data, lesson.folds
        if not others:
            member = cls._new(data.select(kept), lesson)._trained(data.select(kept), held, lesson)
            return member, [member.scores(held.corpus)]

        nothing, quiet, scores = data.select(kept[:0]), replace(lesson, callback=None), []
        start = cls._new(data, lesson)
        for kept, held, _ in lesson.folds:
            twin = replace(start, features=start.features.weighted_by(data.select(kept)))
            scores.append(twin._trained(data.select(kept), nothing, quiet).scores(held.corpus))
        return start._trained(data, nothing, lesson), scores

    @classmethod
    def _new(cls, data: Labelled, lesson: Lesson) -> Self:
        """An untrained network. An autoencoder is pre-trained, which needs no labels."""
        recipe, features = lesson.recipe, Features.fit(data, lesson)
        table, blank = first_table(features, lesson.seed), examples(features, Corpus.of([[]]))
        weights = first_weights(table, blank, recipe, lesson.classes, lesson.seed)
        for head in range(recipe.design.heads) if data.multi else ():
            weights[f"output_{head}_bias"] = data.log_shares  # most answers are "no"
        if "mean" in recipe.design.reads and recipe.pretrain_epochs:
            from newscnn.cnn.autoencoder import pretrain

            means = [
                examples(features, t).per_document["mean"] for t in (data[0], lesson.unlabelled)
            ]
            weights |= pretrain(np.concatenate(means), recipe, lesson.seed)
        return cls(features, weights, lesson.classes)

    def _trained(self, data: Labelled, dev: Labelled, lesson: Lesson) -> Self:
        from newscnn.cnn.training import Split, train

        recipe = lesson.recipe
        if not recipe.epochs:  # a small corpus needs more passes, and more steps in each
            epochs = int(np.clip(round(EXAMPLES / len(data.corpus)), 4, 20))
            batch = int(np.clip(len(data.corpus) // 16, 1, recipe.batch))
            recipe = replace(recipe, epochs=epochs, batch=batch)
        taught, held = (
            Split(examples(self.features, part.corpus), *part[1:]) for part in (data, dev)
        )
        weights, _ = train(self.weights, taught, held, recipe, lesson.seed, lesson.callback)
        return self._with(weights)

    def _with(self, weights: Weights) -> Self:
        if self.features.recipe.compact:
            weights = {name: rounded(w) if "_table" in name else w for name, w in weights.items()}
        return replace(self, weights=weights)

    def continued(self, lesson: Lesson, trust: float, others: np.ndarray) -> Self:
        """Train on the new documents, then undo what would make it forget the earlier ones."""
        ((kept, held, _),) = lesson.folds
        data = lesson.data.select(kept)
        new = self._trained(data, held, lesson)

        # The weights move by the new documents' share of all that it has seen.
        share = len(kept) / (len(kept) + lesson.earlier)
        weights = {
            name: old + share * (new.weights[name] - old) for name, old in self.weights.items()
        }
        new = self._with(weights)

        # On text of no class, the mean scores stay as they were.
        probes = self.features.random_text(np.resize(data.corpus.lengths, PROBES), lesson.seed)
        for head, drift in enumerate((new.scores(probes) - self.scores(probes)).mean(axis=0)):
            new.weights[f"output_{head}_bias"] -= drift
        return new

    def scores(self, corpus: Corpus) -> np.ndarray:
        inputs = examples(self.features, corpus)
        return predict(self.weights, inputs, self.features.recipe, self.classes)

    @property
    def trust(self) -> list[float]:
        heads = self.features.recipe.design.heads
        return [heads**-0.5] * heads

    def knows(self, corpus: Corpus) -> np.ndarray:
        return self.features.knows(corpus)

    def topics(self, corpus: Corpus) -> tuple[LDA, np.ndarray] | None:
        return self.features.topic_shares(corpus)

    def to_parts(self) -> dict[str, Part]:
        weights, vectors = dict(self.weights), self.features.vectors
        if vectors and "table" in weights and np.array_equal(weights["table"][1:], vectors.vectors):
            del weights["table"]  # the file holds the vectors once
        return self.features.to_parts() | {"network": weights}

    @classmethod
    def from_parts(cls, parts: dict[str, Part], recipe: Recipe, classes: int) -> Self:
        features, part = Features.from_parts(parts, recipe), parts["network"]
        weights = {name: array_in(part, name, np.float32, *part[name].shape) for name in part}
        if "table" not in weights and features.vectors and recipe.embedding != "tuned":
            weights["table"] = first_table(features, 0)
            features.vectors.vectors = weights["table"][1:]  # and so does the memory
            del parts["vectors"]
        if any(len(weights[name]) != features.known + 1 for name in weights if "table" in name):
            raise ValueError("the network disagrees with the vocabulary")
        member = cls(features, weights, classes)
        member.scores(Corpus.of([[]]))  # each layer checks the shapes of its weights
        return member
