"""From tokens to a network's inputs: word vectors, topics and token weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from newscnn.archive import Part, array_in, words_in
from newscnn.classifier.ngrams import is_short
from newscnn.classifier.recipes import Recipe
from newscnn.classifier.unsupervised import aligned, learn_topics, learn_vectors
from newscnn.cnn.batches import Batch, Examples
from newscnn.corpus.corpus import Corpus, Vocabulary
from newscnn.errors import check_range
from newscnn.topics import LDA, weighting
from newscnn.wordvec.vectors import WordVectors


@dataclass(eq=False)
class Features:
    """The network knows the first `known` words of `vocabulary`; word w is its id w + 1."""

    recipe: Recipe
    characters: bool
    vocabulary: Vocabulary
    known: int
    idf: np.ndarray  # for each word; under class-variance weighting, times tau
    lda: LDA | None = None
    vectors: WordVectors | None = None  # of the known words, before the network tunes them
    bag: int = 0  # how many distinct words of a document the bag holds
    moments: np.ndarray | None = None  # the mean and spread of the documents' mean vectors

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        labels: np.ndarray,
        unlabelled: Corpus,
        recipe: Recipe,
        lang: str,
        seed: int,
        workers: int,
        vectors: WordVectors | None = None,
        cache: dict | None = None,
    ) -> Self:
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
        features = cls(recipe, characters, text.vocabulary, len(words), idf.astype(np.float32))
        features.bag = min(recipe.bag, max(int(text.lengths.max()), 32))

        if recipe.uses_topics:
            features.lda = learn_topics(text, recipe, cache, seed=seed, workers=workers)
        if not vectors and recipe.vectors != "random":
            vectors = learn_vectors(text, recipe, cache, seed=seed, workers=workers)
        features.vectors = aligned(vectors, words, seed) if vectors else None
        if recipe.network == "autoencoder":
            features.vectors = WordVectors(words, features.table(seed)[1:])
            means = features._mean_vectors(text)
            features.moments = np.stack([means.mean(axis=0), means.std(axis=0) + 1e-6])
        return features

    def table(self, seed: int) -> np.ndarray:
        """The embedding that the network starts from. Row 0 is the padding."""
        if self.recipe.network == "cnn-gru" and self.lda:
            places = self.lda.vocabulary.ids(self.vocabulary.words[: self.known])
            rows = self.lda.phi.array[places, : self.lda.num_topics] * (places >= 0)[:, None]
        elif self.vectors is None:
            rows = np.random.default_rng(seed).uniform(-0.05, 0.05, (self.known, self.recipe.dim))
        elif self.recipe.network == "cnn-and-bag":
            # Skip-gram vectors share a large common part, which tells no classes apart.
            rows = self.vectors.vectors - self.vectors.vectors.mean(axis=0)
            rows *= 0.3 / max(rows.std(), 1e-9)
        else:
            rows = self.vectors.vectors
        return np.pad(rows.astype(np.float32), ((1, 0), (0, 0)))

    def examples(self, corpus: Corpus) -> Examples:
        return Examples.join([self._examples(batch) for batch in corpus.batches()])

    def prepared(self, corpus: Corpus) -> Corpus:
        """The tokens that the vectors, topics and weights know."""
        corpus = corpus.followed_by(corpus.spelled()) if self.characters else corpus
        return corpus.within(self.vocabulary)

    def _examples(self, corpus: Corpus) -> Examples:
        recipe, corpus = self.recipe, self.prepared(corpus)
        if self.moments is not None:
            mean = (self._mean_vectors(corpus) - self.moments[0]) / self.moments[1]
            return Examples(np.zeros(len(corpus) + 1, np.int64), {}, {"mean": mean})

        # Weights come from the whole document. Only then is it cut down to what the network reads.
        theta = self.lda.transform(corpus) if self.lda else None
        weights = self.weights(corpus, theta) ** recipe.power
        is_known = corpus.ids < self.known
        corpus, weights = corpus.keep(is_known), weights[is_known]
        per_document: Batch = {}
        if theta is not None and recipe.network in ("cnn-gru", "cnn-and-bag"):
            scaled = np.sqrt(theta) if recipe.network == "cnn-and-bag" else theta
            per_document["topics"] = scaled.astype(np.float32)
        if recipe.network == "cnn-and-bag":
            per_document |= self._bags(corpus)

        weights = weights[corpus.positions() < recipe.length]
        corpus = corpus.head(recipe.length)
        weights = weighting.rescaled(corpus, weights) if recipe.rescale else weights
        per_token = {"ids": corpus.ids + np.int32(1), "weights": weights.astype(np.float32)}
        return Examples(corpus.offsets, per_token, per_document)

    def weights(self, corpus: Corpus, theta: np.ndarray | None) -> np.ndarray:
        if self.recipe.weighting == "none":
            return np.ones(len(corpus.ids))
        if self.recipe.weighting == "topic" and self.lda and theta is not None:
            return weighting.topic_tfidf(corpus, self.idf, self.lda, theta)
        return weighting.tfidf(corpus, self.idf)

    def _bags(self, corpus: Corpus) -> Batch:
        """Each document's weightiest distinct words, with their sublinear TF-IDF at length 1."""
        words, counts, offsets = corpus.bags()
        weights = (1 + np.log(counts)) * (1 + self.idf[words])
        documents = np.repeat(np.arange(len(corpus)), np.diff(offsets))
        order = np.lexsort((-weights, documents))
        sorted_bags = Examples(offsets, {"bag": words[order] + 1, "bag_weights": weights[order]})
        bags = sorted_bags.batch(np.arange(len(corpus)), self.bag)
        lengths = np.linalg.norm(bags["bag_weights"], axis=1, keepdims=True)
        bags["bag_weights"] /= np.maximum(lengths, 1e-9)
        return bags

    def _mean_vectors(self, corpus: Corpus) -> np.ndarray:
        assert self.vectors is not None
        counts = corpus.matrix()[:, : self.known]
        totals = np.maximum(counts.sum(axis=1), 1)[:, None]
        return (counts @ self.vectors.vectors / totals).astype(np.float32)

    def to_parts(self) -> dict[str, Part]:
        parts: dict[str, Part] = {
            "vocabulary": {"words": self.vocabulary.words, "known": self.known},
            "weighting": {
                "idf": self.idf,
                "characters": self.characters,
                "bag": self.bag,
                "moments": self.moments,
            },
        }
        if self.lda:
            parts["topics"] = self.lda.to_part()
        if self.vectors:
            parts["vectors"] = {"words": self.vectors.index_to_key, "vectors": self.vectors.vectors}
        return parts

    @classmethod
    def from_parts(cls, parts: dict[str, Part], recipe: Recipe) -> Self:
        vocabulary, known = Vocabulary(words_in(parts["vocabulary"])), parts["vocabulary"]["known"]
        part = parts["weighting"]
        idf = array_in(part, "idf", np.float32, len(vocabulary))
        lda = LDA.from_part(parts["topics"]) if recipe.uses_topics else None
        vectors = WordVectors.from_part(parts["vectors"]) if "vectors" in parts else None
        if not 0 < known <= len(vocabulary) or (vectors and len(vectors) != known):
            raise ValueError("the vocabulary and the vectors disagree")
        features = cls(
            recipe, bool(part["characters"]), vocabulary, known, idf, lda, vectors, part["bag"]
        )
        check_range("bag", features.bag, 1, recipe.bag)
        if recipe.network == "autoencoder":
            features.moments = array_in(
                part, "moments", np.float32, 2, parts["vectors"]["vectors"].shape[1]
            )
        return features
