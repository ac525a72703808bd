"""What a recipe learns about words before its network starts: idf, topics and vectors."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from newscnn.classifier.lesson import Labelled, Lesson
from newscnn.classifier.members.unsupervised import learn_topics, reads_characters, word_vectors
from newscnn.classifier.recipes import Recipe
from newscnn.corpus.corpus import CONTENT, Corpus
from newscnn.corpus.vocabulary import Vocabulary
from newscnn.errors import check_range
from newscnn.storage.archive import Part, array_in, words_in
from newscnn.topics import LDA, weighting
from newscnn.wordvec.vectors import WordVectors


@dataclass(eq=False)
class Features:
    """The network knows the first `known` words of `vocabulary`. `inputs.py` feeds it."""

    recipe: Recipe
    characters: bool  # whether a document's characters follow its words
    vocabulary: Vocabulary
    known: int
    idf: np.ndarray  # for each word; under class-variance weighting, times tau
    bag: int  # how many distinct words of a document the bag holds
    lda: LDA | None = None
    vectors: WordVectors | None = None  # of the known words, before the network tunes them
    moments: np.ndarray | None = None  # the mean and spread of the documents' mean vectors

    @classmethod
    def fit(cls, data: Labelled, lesson: Lesson) -> Self:
        recipe, text = lesson.recipe, data.corpus
        characters = reads_characters(text, lesson)
        text = Corpus.join([text, lesson.unlabelled]) if len(lesson.unlabelled) else text
        text = text.with_characters() if characters else text
        # The papers fit vectors and topics on every word, and we on those that the network reads.
        text = text.trimmed(recipe.min_count, recipe.vocabulary if recipe.compact else None)
        known = min(len(text.vocabulary), recipe.vocabulary)
        idf = weighting.inverse_frequencies(text).astype(np.float32)
        bag = min(recipe.bag, max(int(text.lengths.max()), 32))

        features = cls(recipe, characters, text.vocabulary, known, idf, bag)
        features.lda = learn_topics(text, lesson) if recipe.uses_topics else None
        features.vectors = word_vectors(text, known, lesson)
        if "mean" in recipe.design.reads:
            means = features.mean_vectors(text)
            features.moments = np.stack([means.mean(axis=0), means.std(axis=0) + 1e-6])
        return features.weighted_by(data)

    def weighted_by(self, data: Labelled) -> Self:
        """Class-variance weights are the one thing here that is learned from labels."""
        if self.recipe.weighting != "class-variance":
            return self
        corpus = self.prepared(data.corpus)
        idf = weighting.inverse_frequencies(corpus, smoothing=1)
        idf *= weighting.class_variances(corpus, data.targets)
        return replace(self, idf=idf.astype(np.float32))

    def prepared(self, corpus: Corpus) -> Corpus:
        """The tokens that the vectors, topics and weights know. The methods below take these."""
        words = corpus.within(self.vocabulary)
        if not self.characters:
            return words
        return words.followed_by(corpus.spelled().within(self.vocabulary))

    def weights(self, corpus: Corpus, theta: np.ndarray | None) -> np.ndarray:
        """For each token. `theta` holds the documents' topics, if there are any."""
        if self.recipe.weighting == "none":
            return np.ones(len(corpus.ids), np.float32)
        if self.recipe.weighting == "topic":
            assert self.lda is not None and theta is not None
            weights = weighting.topic_tfidf(corpus, self.idf, self.lda, theta)
        else:
            weights = weighting.tfidf(corpus, self.idf)
        return weights**self.recipe.power

    def mean_vectors(self, corpus: Corpus) -> np.ndarray:
        assert self.vectors is not None
        counts = corpus.matrix()[:, : self.known]
        totals = np.maximum(counts.sum(axis=1), 1)[:, None]
        return (counts @ self.vectors.vectors / totals).astype(np.float32)

    def knows(self, corpus: Corpus) -> np.ndarray:
        return corpus.ids_in(self.vocabulary) >= 0

    def topic_shares(self, corpus: Corpus) -> tuple[LDA, np.ndarray] | None:
        return (self.lda, self.lda.transform(self.prepared(corpus))) if self.lda else None

    def random_text(self, lengths: np.ndarray, seed: int) -> Corpus:
        """Documents of words drawn at random, each as often as Zipf's law has it for its rank."""
        chances, offsets = 1 / (np.arange(self.known) + 10), np.append(0, np.cumsum(lengths))
        ids = np.random.default_rng(seed).choice(self.known, offsets[-1], p=chances / chances.sum())
        tags = np.full(len(ids), CONTENT, np.uint8)
        return Corpus(ids.astype(np.int32), tags, offsets, self.vocabulary)

    def to_parts(self) -> dict[str, Part]:
        weights = {key: getattr(self, key) for key in ("idf", "characters", "bag", "moments")}
        vocabulary = {"words": self.vocabulary.words, "known": self.known}
        parts: dict[str, Part] = {"vocabulary": vocabulary, "weighting": weights}
        if self.lda:
            parts["topics"] = self.lda.to_part()
        if self.vectors:
            parts["vectors"] = self.vectors.to_part()
        return parts

    @classmethod
    def from_parts(cls, parts: dict[str, Part], recipe: Recipe) -> Self:
        vocabulary, known = Vocabulary(words_in(parts["vocabulary"])), parts["vocabulary"]["known"]
        part = parts["weighting"]
        idf = array_in(part, "idf", np.float32, len(vocabulary))
        lda = LDA.from_parts(parts) if recipe.uses_topics else None
        vectors = WordVectors.from_part(parts["vectors"]) if "vectors" in parts else None
        if not 0 < known <= len(vocabulary) or (vectors and len(vectors) != known):
            raise ValueError("the vocabulary and the vectors disagree")
        check_range("bag", part["bag"], 1, recipe.bag)
        moments = None
        if "mean" in recipe.design.reads:
            size = parts["vectors"]["vectors"].shape[1]
            moments = array_in(part, "moments", np.float32, 2, size)
        characters, bag = bool(part["characters"]), part["bag"]
        return cls(recipe, characters, vocabulary, known, idf, bag, lda, vectors, moments)
