"""The member that knows more than the user's file: a frozen transformer, with a linear head."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from newscnn.classifier.lesson import Fold, Lesson
from newscnn.classifier.members.dense import Dense
from newscnn.classifier.recipes import Recipe
from newscnn.corpus.corpus import Corpus
from newscnn.encoder.encoder import TOKENS, Encoder
from newscnn.storage.archive import Part

BUDGET = 6000 * TOKENS  # encoded in training, besides the documents that are held out


@dataclass(eq=False)
class Pretrained(Dense):
    SAY: ClassVar[float] = 3.5

    encoder: Encoder
    workers: int = 1

    @classmethod
    def learned(cls, text: Corpus, lesson: Lesson) -> Self:
        assert lesson.encoder
        return cls(lesson.encoder, lesson.workers)

    @classmethod
    def fit(cls, lesson: Lesson) -> tuple[Self, list[np.ndarray]]:
        """The encoder is slow and its head is small, so a sample of many documents will do."""
        data, (kept, held, rows), *others = lesson.data, *lesson.folds
        if not others:
            order = np.random.default_rng(lesson.seed).permutation(kept)
            tokens = np.minimum(1.5 * data.corpus.lengths[order], TOKENS)
            sample = order[np.cumsum(tokens) <= BUDGET]
            fold = Fold(np.arange(len(sample)), held, len(sample) + np.arange(len(rows)))
            lesson = replace(lesson, data=data.select(np.append(sample, rows)), folds=[fold])
        return super().fit(lesson)

    def vectors(self, corpus: Corpus) -> np.ndarray:
        written = corpus.openings
        texts = map(" ".join, corpus.head(TOKENS)) if written is None else written
        return self.encoder.encode(list(texts), self.workers)

    def knows(self, corpus: Corpus) -> np.ndarray:
        return np.ones(len(corpus.ids), bool)

    def to_parts(self) -> dict[str, Part]:
        return {"encoder": self.encoder.to_part(), "encoder-head": self.head()}

    @classmethod
    def from_parts(cls, parts: dict[str, Part], recipe: Recipe, classes: int) -> Self:
        encoder = Encoder.from_part(parts["encoder"])
        return cls(encoder).with_head(parts["encoder-head"], encoder.size, classes)
