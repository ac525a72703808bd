"""Two members that need few labels, since they learn what words mean from unlabelled text.

VectorMean    the TF-IDF-weighted mean of a document's skip-gram vectors
TopicShares   the roots of its topic shares, under several small LDAs. One alone is too noisy
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from newscnn.classifier.lesson import Lesson
from newscnn.classifier.members.dense import Dense
from newscnn.classifier.members.ngrams import is_short
from newscnn.classifier.members.unsupervised import (
    random_vectors,
    reads_characters,
    telling,
    word_vectors,
)
from newscnn.classifier.recipes import Recipe
from newscnn.corpus.corpus import PUNCTUATION, Corpus
from newscnn.kernels.threads import share_jobs
from newscnn.progress import log, quietly
from newscnn.storage.archive import Part, array_in
from newscnn.topics import LDA
from newscnn.topics.weighting import bag_tfidf, inverse_frequencies
from newscnn.wordvec.vectors import WordVectors

LENGTH = 1000  # tokens read from each document
WINDOW = 20  # wide, so that words of one subject come together
VECTOR_TOKENS, TOPIC_TOKENS = 6_000_000, 800_000  # read in all epochs; read in each sweep
TOPICS = (24, 18, 48, 42, 24, 18, 48, 42)


def words_of(corpus: Corpus, characters: bool) -> Corpus:
    words = corpus.keep(corpus.tags != PUNCTUATION).head(LENGTH).compact()
    return words.with_characters() if characters else words


def training_words(text: Corpus, lesson: Lesson) -> tuple[Corpus, bool]:
    """The words that occur twice, unless there are hardly any; and whether characters count."""
    characters = reads_characters(text, lesson)
    words = words_of(text, characters)
    words = words if len(words.ids) else text
    twice = np.count_nonzero(words.counts() > 1) > 100
    return words.trimmed(2 if twice else 1, lesson.recipe.vocabulary), characters


@dataclass(eq=False)
class VectorMean(Dense):
    table: WordVectors
    idf: np.ndarray
    characters: bool

    @classmethod
    def learned(cls, text: Corpus, lesson: Lesson) -> Self:
        words, characters = training_words(text, lesson)
        epochs = int(np.clip(VECTOR_TOKENS // len(words.ids), 1, 20))
        recipe = replace(lesson.recipe, window=WINDOW, vector_epochs=epochs)
        if len(words.vocabulary) < 2 or words.lengths.max() < 2:  # no word has a context
            recipe = replace(recipe, vectors="random")
        table = word_vectors(words, len(words.vocabulary), replace(lesson, recipe=recipe))
        table = table or random_vectors(words.vocabulary.words, recipe.dim, lesson.seed)
        return cls(table, inverse_frequencies(words).astype(np.float32), characters)

    def vectors(self, corpus: Corpus) -> np.ndarray:
        known = words_of(corpus, self.characters).within(self.table.vocabulary)
        words, weights, offsets = bag_tfidf(known, self.idf)
        bags = map(slice, offsets[:-1], offsets[1:], strict=True)
        sums = [weights[bag] @ self.table.vectors[words[bag]] for bag in bags]
        return np.array(sums, np.float32).reshape(len(corpus), self.table.vector_size)

    def knows(self, corpus: Corpus) -> np.ndarray:
        return corpus.ids_in(self.table.vocabulary) >= 0

    def to_parts(self) -> dict[str, Part]:
        own = self.head() | {"idf": self.idf, "characters": self.characters}
        return {"vectors": self.table.to_part(), "vectors-head": own}

    @classmethod
    def from_parts(cls, parts: dict[str, Part], recipe: Recipe, classes: int) -> Self:
        table, part = WordVectors.from_part(parts["vectors"]), parts["vectors-head"]
        member = cls(table, array_in(part, "idf", np.float32, len(table)), bool(part["characters"]))
        return member.with_head(part, table.vector_size, classes)


@dataclass(eq=False)
class TopicShares(Dense):
    ldas: list[LDA]  # they share a vocabulary
    characters: bool

    @classmethod
    def learned(cls, text: Corpus, lesson: Lesson) -> Self:
        words, characters = training_words(text, lesson)
        prior, words = 2 if is_short(text) else 5, telling(words, share=0.2)
        order = np.random.default_rng(lesson.seed).permutation(len(words))
        before = np.cumsum(words.lengths[order]) - words.lengths[order]
        sample = words.select(order[before < TOPIC_TOKENS])

        def fit(worker: int, number: int) -> LDA:
            topics, seed = TOPICS[number], (lesson.seed + number) % 2**32
            return LDA(topics, prior / topics, 0.05, 100, seed=seed, workers=1).fit(sample)

        log.info(f"finding topics, {len(TOPICS)} times over")
        with quietly():
            return cls(share_jobs(fit, len(TOPICS), lesson.workers), characters)

    def vectors(self, corpus: Corpus) -> np.ndarray:
        return np.sqrt(np.hstack(self._shares(corpus, self.ldas)), dtype=np.float32)

    def _shares(self, corpus: Corpus, ldas: list[LDA]) -> list[np.ndarray]:
        words = words_of(corpus, self.characters).within(self.ldas[0].vocabulary)
        return [lda.transform(replace(words, vocabulary=lda.vocabulary)) for lda in ldas]

    def topics(self, corpus: Corpus) -> tuple[LDA, np.ndarray]:
        return self.ldas[0], self._shares(corpus, self.ldas[:1])[0]

    def knows(self, corpus: Corpus) -> np.ndarray:
        return corpus.ids_in(self.ldas[0].vocabulary) >= 0

    def to_parts(self) -> dict[str, Part]:
        first, *others = (lda.to_part() for lda in self.ldas)
        own = self.head() | {"characters": self.characters, "models": len(self.ldas)}
        more: dict[str, Part] = {
            f"topics-{n}": part | {"words": []} for n, part in enumerate(others, 1)
        }
        return {"topics": first, "topics-head": own} | more

    @classmethod
    def from_parts(cls, parts: dict[str, Part], recipe: Recipe, classes: int) -> Self:
        part, words = parts["topics-head"], {"words": parts["topics"]["words"]}
        others = (parts[f"topics-{n}"] | words for n in range(1, part["models"]))
        ldas = [LDA.from_parts({"topics": own}) for own in (parts["topics"], *others)]
        member = cls(ldas, bool(part["characters"]))
        return member.with_head(part, sum(lda.num_topics for lda in ldas), classes)
