"""The members of a classifier. Each scores documents in its own way, behind one interface."""

from typing import Any, Protocol, Self

import numpy as np

from newscnn.classifier.lesson import Lesson
from newscnn.classifier.members.linear import Linear
from newscnn.classifier.members.network import Network
from newscnn.classifier.recipes import Recipe
from newscnn.corpus.corpus import Corpus
from newscnn.storage.archive import Part
from newscnn.topics import LDA


class Member(Protocol):
    @classmethod
    def fit(cls, lesson: Lesson) -> tuple[Self, list[np.ndarray]]:
        """A trained member, and for each fold the scores from one that never saw its documents."""

    def continued(self, lesson: Lesson, trust: float) -> Self:
        """A copy that has also learned the documents that the lesson's one fold keeps.

        `trust` is the factor that the mixture gives its scores.
        """

    def scores(self, corpus: Corpus) -> np.ndarray:
        """(documents, heads, classes). Higher is likelier; the mixture sets the scale."""

    @property
    def trust(self) -> list[float]:
        """For each head, the factor that typically turns its scores into log-probabilities."""

    def knows(self, corpus: Corpus) -> np.ndarray:
        """For each token, whether it means anything to this member."""

    @property
    def history(self) -> list[dict[str, Any]]:
        """Each epoch's scores, if it has epochs."""

    def topics(self, corpus: Corpus) -> tuple[LDA, np.ndarray] | None:
        """Its topic model, if it has one, and the documents' shares of the topics."""

    def to_parts(self) -> dict[str, Part]:
        """Its parts of the model file."""

    @classmethod
    def from_parts(cls, parts: dict[str, Part], recipe: Recipe, classes: int) -> Self: ...


# Under the recipe's setting that names it, or says "none". The cheapest to ask comes first.
MEMBERS: dict[str, type[Member]] = {"linear": Linear, "network": Network}


def members_of(recipe: Recipe) -> list[type[Member]]:
    return [kind for setting, kind in MEMBERS.items() if getattr(recipe, setting) != "none"]
