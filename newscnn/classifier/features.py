"""What a recipe learns about words before its network starts: idf, topics and vectors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from newscnn.classifier.ngrams import is_short
from newscnn.classifier.recipes import Recipe
from newscnn.classifier.unsupervised import aligned, learn_topics, learn_vectors, random_vectors
from newscnn.corpus.corpus import Corpus
from newscnn.corpus.labelled import Labelled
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
    def fit(
        cls,
        data: Labelled,
        unlabelled: Corpus,
        recipe: Recipe,
        lang: str,
        seed: int,
        workers: int | None,
        vectors: WordVectors | None = None,
        cache: dict | None = None,
    ) -> Self:
        corpus, labels = data
        characters = recipe.characters and lang != "en" and is_short(corpus)
        text = Corpus.join([corpus, unlabelled]) if len(unlabelled) else corpus
        if characters:
            corpus, text = (c.followed_by(c.spelled()) for c in (corpus, text))
        # The papers fit vectors and topics on every word, and we on those that the network reads.
        limit = recipe.vocabulary if recipe.network == "cnn-and-bag" else None
        text = text.trimmed(recipe.min_count, limit)
        words = text.vocabulary.words[: recipe.vocabulary]

        if recipe.weighting == "class-variance":
            corpus = corpus.within(text.vocabulary)
            idf = weighting.inverse_frequencies(corpus, smoothing=1)
            idf *= weighting.class_variances(corpus, labels)
        else:
            idf = weighting.inverse_frequencies(text)
        bag = min(recipe.bag, max(int(text.lengths.max()), 32))
        features = cls(recipe, characters, text.vocabulary, len(words), idf.astype(np.float32), bag)

        if recipe.uses_topics:
            features.lda = learn_topics(text, recipe, cache, seed=seed, workers=workers)
        if not vectors and recipe.vectors != "random":
            vectors = learn_vectors(text, recipe, cache, seed=seed, workers=workers)
        features.vectors = aligned(vectors, words, seed) if vectors else None
        if recipe.network == "autoencoder":
            features.vectors = features.vectors or random_vectors(words, recipe.dim, seed)
            means = features.mean_vectors(text)
            features.moments = np.stack([means.mean(axis=0), means.std(axis=0) + 1e-6])
        return features

    def prepared(self, corpus: Corpus) -> Corpus:
        """The tokens that the vectors, topics and weights know. The methods below take these."""
        corpus = corpus.followed_by(corpus.spelled()) if self.characters else corpus
        return corpus.within(self.vocabulary)

    def topics(self, corpus: Corpus) -> np.ndarray:
        """theta, (documents, topics)."""
        assert self.lda is not None
        return self.lda.transform(corpus)

    def weights(self, corpus: Corpus, theta: np.ndarray | None = None) -> np.ndarray:
        """For each token. A caller that already has the corpus's `topics` passes them."""
        if self.recipe.weighting == "none":
            return np.ones(len(corpus.ids), np.float32)
        if self.recipe.weighting == "topic" and self.lda:
            theta = self.topics(corpus) if theta is None else theta
            weights = weighting.topic_tfidf(corpus, self.idf, self.lda, theta)
        else:
            weights = weighting.tfidf(corpus, self.idf)
        return weights**self.recipe.power

    def mean_vectors(self, corpus: Corpus) -> np.ndarray:
        assert self.vectors is not None
        counts = corpus.matrix()[:, : self.known]
        totals = np.maximum(counts.sum(axis=1), 1)[:, None]
        return (counts @ self.vectors.vectors / totals).astype(np.float32)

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
        if recipe.network == "autoencoder":
            size = parts["vectors"]["vectors"].shape[1]
            moments = array_in(part, "moments", np.float32, 2, size)
        characters, bag = bool(part["characters"]), part["bag"]
        return cls(recipe, characters, vocabulary, known, idf, bag, lda, vectors, moments)
