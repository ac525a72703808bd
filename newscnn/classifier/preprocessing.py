"""What is done to documents before any model sees them: filtering tokens, and holding out."""

import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from newscnn.classifier.recipes import Recipe
from newscnn.corpus.cleaning import normalise
from newscnn.corpus.corpus import CONTENT, FUNCTION, PUNCTUATION, Corpus
from newscnn.corpus.languages import lemmatised, stop_words


def choose_stop_words(recipe: Recipe, lang: str, own: Sequence[str] | None) -> list[str]:
    """The user's own list is always applied, in place of the built-in one."""
    if own is not None:
        return sorted({*own, *(normalise(word).strip() for word in own)})
    return stop_words(lang) if recipe.tokens in ("no-stop-words", "content") else []


def filtered(corpus: Corpus, recipe: Recipe, lang: str, stops: Sequence[str]) -> Corpus:
    least = {"all": PUNCTUATION, "content": CONTENT}.get(recipe.tokens, FUNCTION)
    corpus = corpus.keep(corpus.classes >= least).without(stops)
    return lemmatised(corpus) if recipe.lemmas and lang == "en" else corpus


def kept_tokens(corpus: Corpus, recipe: Recipe, lang: str, own: Sequence[str] | None) -> Corpus:
    """Both steps, for a command that has no model to store the stop words in."""
    return filtered(corpus, recipe, lang, choose_stop_words(recipe, lang, own))


def split(
    corpus: Corpus, labels: np.ndarray, share: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The documents kept, and those held out: about this share of each class, but never all.

    Copies of a text stay on one side, or the held-out score would reward remembering them.
    """
    spans = (corpus.ids[start:stop] for start, stop in pairwise(corpus.offsets))
    digests = [zlib.crc32(span.data) << 31 | len(span) for span in spans]
    _, firsts, group = np.unique(digests, return_index=True, return_inverse=True)
    rng, held = np.random.default_rng(seed), np.zeros(len(firsts), bool)
    for label in np.unique(labels):
        members = rng.permutation(np.flatnonzero(labels[firsts] == label))
        held[members[: max(0, min(round(share * len(members)), len(members) - 1))]] = True
    for label in np.setdiff1d(labels, labels[~held[group]]):  # its texts are other classes' too
        held[group[labels == label]] = False
    return np.flatnonzero(~held[group]), np.flatnonzero(held[group])
