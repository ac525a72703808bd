"""Trained word vectors, and the questions they answer. Names follow gensim's `KeyedVectors`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from newscnn.corpus.vocabulary import Vocabulary, largest
from newscnn.errors import UserError, check_range
from newscnn.storage.archive import Part, array_in, words_in
from newscnn.storage.files import StrPath
from newscnn.wordvec import evaluation, formats

Key = str | np.ndarray
Keys = Key | Iterable[Key | tuple[Key, float]] | None


class UnknownWord(UserError, KeyError):
    __str__ = UserError.__str__  # KeyError would put the message in quotes


class WordVectors:
    """Row i of `vectors` belongs to `index_to_key[i]`. Similarity is the cosine of the angle.

    >>> wv = WordVectors(["east", "north", "northeast"], [[1, 0], [0, 1], [3, 4]])
    >>> [(word, round(cosine, 2)) for word, cosine in wv.most_similar("north")]
    [('northeast', 0.8), ('east', 0.0)]
    """

    def __init__(
        self, words: Sequence[str], vectors: Any, counts: np.ndarray | None = None
    ) -> None:
        self.vocabulary = Vocabulary(list(words))
        self.index_to_key = self.vocabulary.words
        self.vectors = np.asarray(vectors, np.float32)
        self.counts = counts
        if self.vectors.ndim != 2 or len(self.vectors) != len(words):
            raise UserError(f"expected a row for each of {len(words)} words: {self.vectors.shape}")
        self.vector_size = self.vectors.shape[1]

    @classmethod
    def load_word2vec_format(
        cls, path: StrPath, binary: bool | None = None, limit: int | None = None, **decoding: str
    ) -> WordVectors:
        """Read word2vec's text or binary format, or GloVe's. By default, `.bin` means binary.

        `limit` keeps the first words only. `encoding` and `unicode_errors` go to `bytes.decode`.
        """
        if "unicode_errors" in decoding:  # gensim's name for it
            decoding["errors"] = decoding.pop("unicode_errors")
        return cls(*formats.read(path, binary, limit, **decoding))

    def save_word2vec_format(self, path: StrPath, binary: bool | None = None) -> None:
        formats.write(path, self.index_to_key, self.vectors, binary)

    def to_part(self) -> Part:
        """As a classifier's file holds them."""
        return {"words": self.index_to_key, "vectors": self.vectors}

    @classmethod
    def from_part(cls, part: Part) -> WordVectors:
        words = words_in(part)
        return cls(words, array_in(part, "vectors", np.float32, len(words), None))

    @property
    def key_to_index(self) -> dict[str, int]:
        return self.vocabulary.index

    def __len__(self) -> int:
        return len(self.vectors)

    def __iter__(self) -> Iterator[str]:
        return iter(self.index_to_key)

    def __contains__(self, word: str) -> bool:
        return word in self.key_to_index

    def __getitem__(self, words: str | Iterable[str]) -> np.ndarray:
        if isinstance(words, str):
            return self.vectors[self.get_index(words)].copy()
        return self.vectors[[self.get_index(word) for word in words]]

    def get_index(self, word: str) -> int:
        if word not in self:
            raise UnknownWord(f"{word!r} is not in the vocabulary")
        return self.key_to_index[word]

    @cached_property
    def unit(self) -> np.ndarray:
        """The vectors at length 1, so that a dot product is a cosine."""
        return evaluation.unit(self.vectors)

    def similarity(self, first: str, second: str) -> float:
        return float(evaluation.unit(self[first]) @ evaluation.unit(self[second]))

    def get_vector(self, word: str, norm: bool = False) -> np.ndarray:
        return evaluation.unit(self[word]) if norm else self[word]

    def get_mean_vector(
        self,
        keys: Iterable[Key],
        weights: Iterable[float] | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> np.ndarray:
        """The weighted mean of words or vectors. With no known word it is zero."""
        keys = list(keys)
        weights = [1.0] * len(keys) if weights is None else list(weights)
        if not keys or len(keys) != len(weights):
            raise UserError("expected at least one word or vector, and a weight for each")
        total, weight_sum = np.zeros(self.vector_size, np.float32), 0.0
        for key, weight in zip(keys, weights, strict=True):
            if not (isinstance(key, str) and ignore_missing and key not in self):
                total += weight * (
                    self.get_vector(key, pre_normalize) if isinstance(key, str) else key
                )
                weight_sum += abs(weight)
        return evaluation.unit(total) if post_normalize else total / np.float32(weight_sum or 1)

    def n_similarity(self, first: Iterable[str], second: Iterable[str]) -> float:
        """Of the two lists' mean vectors."""
        a, b = (self.get_mean_vector(words, None, False, True) for words in (first, second))
        return float(a @ b)

    def most_similar(
        self,
        positive: Keys = (),
        negative: Keys = (),
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """The words nearest to the sum of `positive` less that of `negative`, besides those.

        A (word, weight) pair has just that weight. `topn=None` gives the cosine of every word.
        """
        check_range("topn", topn or 0, 0, 10**9)
        pairs = [
            (key, sign) if isinstance(key, str | np.ndarray) else key
            for sign, keys in ((1.0, positive), (-1.0, negative))
            for key in ([keys] if isinstance(keys, str | np.ndarray) else keys or ())
        ]
        keys, weights = [key for key, _ in pairs], [weight for _, weight in pairs]
        query = self.get_mean_vector(keys, weights, post_normalize=True, ignore_missing=False)
        cosines = self.unit[:restrict_vocab] @ query
        if topn is None:
            return cosines
        given = {self.get_index(key) for key in keys if isinstance(key, str)}
        best = largest(cosines, topn + len(given)).tolist()
        return [(self.index_to_key[i], float(cosines[i])) for i in best if i not in given][:topn]

    def similar_by_vector(
        self, vector: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.most_similar(
            [vector if isinstance(vector, str) else np.asarray(vector)], (), topn, restrict_vocab
        )

    similar_by_word = similar_by_vector

    def doesnt_match(self, words: Iterable[str]) -> str:
        """Of the known words among these, the one farthest from their mean."""
        known = [word for word in words if word in self]
        if not known:
            raise UnknownWord("none of the words is in the vocabulary")
        rows = evaluation.unit(self[known])
        return known[int(np.argmin(rows @ rows.mean(axis=0)))]

    def evaluate_word_analogies(
        self, path: StrPath, restrict_vocab: int = 300_000
    ) -> tuple[float, list[dict[str, Any]]]:
        """The accuracy on "a b c d" questions, and each section's right and wrong ones."""
        top = slice(restrict_vocab)
        return evaluation.analogies(self.index_to_key[top], self.unit[top], path)

    def evaluate_word_pairs(
        self, path: StrPath, restrict_vocab: int = 300_000
    ) -> tuple[Any, Any, float]:
        """Pearson's and Spearman's correlation with people's scores, and the percent unknown."""
        top = slice(restrict_vocab)
        return evaluation.word_pairs(self.index_to_key[top], self.unit[top], path)
