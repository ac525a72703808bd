"""The members of a classifier. Each scores documents in its own way, behind one interface."""

from typing import Any, ClassVar, Protocol, Self

import numpy as np

from newscnn.classifier.lesson import Lesson
from newscnn.classifier.members.linear import Linear, TaughtNGrams
from newscnn.classifier.members.meaning import TopicShares, VectorMean
from newscnn.classifier.members.network import Network
from newscnn.classifier.members.pretrained import Pretrained
from newscnn.classifier.recipes import Recipe
from newscnn.corpus.corpus import Corpus
from newscnn.storage.archive import Part
from newscnn.topics import LDA


class Member(Protocol):
    SAY: ClassVar[float]  # its usual weight in co-training, as a `Pupil`; 0 if it learns alone

    @classmethod
    def fit(cls, lesson: Lesson) -> tuple[Self, list[np.ndarray]]:
        """A trained member, and for each fold the scores from one that never saw its documents."""

    def continued(self, lesson: Lesson, trust: float, others: np.ndarray) -> Self:
        """A copy that has also learned the documents that the lesson's one fold keeps.

        `trust` is the factor that the mixture gives its scores, and `others` is what the rest
        of the model adds to those documents' logits.
        """

    def scores(self, corpus: Corpus) -> np.ndarray:
        """(documents, heads, classes). Higher is likelier; the mixture sets the scale."""

    @property
    def trust(self) -> list[float]:
        """For each head, the factor that typically turns its scores into log-probabilities."""

    def knows(self, corpus: Corpus) -> np.ndarray:
        """For each token, whether it means anything to this member."""

    def topics(self, corpus: Corpus) -> tuple[LDA, np.ndarray] | None:
        """Its topic model, if it has one, and the documents' shares of the topics."""

    def to_parts(self) -> dict[str, Part]:
        """Its parts of the model file."""

    @classmethod
    def from_parts(cls, parts: dict[str, Part], recipe: Recipe, classes: int) -> Self: ...


class Pupil(Member, Protocol):
    """A member that co-training can teach: its score is x . weights + bias."""

    @classmethod
    def untaught(cls, text: Corpus, pool: Corpus, lesson: Lesson) -> tuple[Self, Any]:
        """One that has made its features from the text, with no labels; and the pool's x."""

    def taught(self, weights: np.ndarray, bias: np.ndarray) -> Self: ...


# The cheapest to ask comes first.
MEMBERS: dict[str, Any] = {
    "linear": Linear,
    "network": Network,
    "ngrams": TaughtNGrams,
    "vectors": VectorMean,
    "topics": TopicShares,
    "encoder": Pretrained,
}


def member_names(recipe: Recipe, few: bool) -> list[str]:
    """With few labels, three members that teach each other take the network's place."""
    names = [name for name in ("linear", "network", "encoder") if getattr(recipe, name) != "none"]
    if few:
        names[names.index("network") : names.index("network") + 1] = ["ngrams", "vectors", "topics"]
    return names
