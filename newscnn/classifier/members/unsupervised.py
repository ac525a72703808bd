"""What a recipe learns from text alone, before any label: topics and word vectors."""

from typing import Any

import numpy as np

from newscnn.classifier.lesson import Lesson
from newscnn.classifier.members.ngrams import CJK, is_short, writing_of
from newscnn.corpus.corpus import Corpus
from newscnn.corpus.tokenizer.cleaning import normalise
from newscnn.corpus.tokenizer.languages import scripts_in
from newscnn.errors import UserError
from newscnn.progress import log
from newscnn.storage.rounding import rounded
from newscnn.topics import LDA
from newscnn.wordvec.vectors import WordVectors

VECTOR_TOKENS = 30_000_000  # what word2vec reads when the recipe leaves the epochs open


def reads_characters(text: Corpus, lesson: Lesson) -> bool:
    cjk = sum(share for script, share in scripts_in(text).items() if writing_of(script) == CJK)
    return lesson.recipe.characters and cjk > 0.5 and is_short(text)


def telling(text: Corpus, share: float) -> Corpus:
    """Without words that are in over this share of the documents. They crowd into every topic."""
    return text.without_common(max(share, 10 / len(text)))


def learn_topics(text: Corpus, lesson: Lesson) -> LDA:
    recipe = lesson.recipe
    if recipe.tokens in ("all", "words"):  # there was no stop list
        text = telling(text, share=0.1)
    running: dict[str, Any] = {"seed": lesson.seed, "workers": lesson.workers}
    lda = LDA(recipe.topics, recipe.alpha / recipe.topics, iterations=recipe.sweeps, **running)
    return _fit_once(lda, text, lesson.cache)


def word_vectors(text: Corpus, known: int, lesson: Lesson) -> WordVectors | None:
    """For the commonest `known` words: the user's vectors, or else the recipe's."""
    recipe, words = lesson.recipe, text.vocabulary.words[:known]
    if not lesson.vectors and recipe.vectors == "random":
        needed = "mean" in recipe.design.reads
        return random_vectors(words, recipe.dim, lesson.seed) if needed else None
    table = aligned(lesson.vectors or learn_vectors(text, lesson), words, lesson.seed)
    if recipe.compact:  # skip-gram vectors share a large common part, which tells no classes apart
        table -= table.mean(axis=0)
        table = rounded(table * np.float32(0.3 / max(table.std(), 1e-9)))
    return WordVectors(words, table)


def learn_vectors(text: Corpus, lesson: Lesson) -> WordVectors:
    from newscnn.wordvec import GloVe, Word2Vec  # prediction never needs these

    # A small text needs many passes, and a large one few.
    recipe = lesson.recipe
    epochs = recipe.vector_epochs or int(np.clip(VECTOR_TOKENS // len(text.ids), 1, 40))
    shared = dict(vector_size=recipe.dim, window=recipe.window, min_count=1, epochs=epochs)
    shared |= {"seed": lesson.seed, "workers": lesson.workers}
    if recipe.vectors == "glove":
        return _fit_once(GloVe(**shared), text, lesson.cache).wv
    hs, sg = int(recipe.loss == "hs"), int(recipe.vectors == "skipgram")
    model = Word2Vec(sg=sg, hs=hs, negative=0 if hs else 5, alpha=0.025, **shared)
    return _fit_once(model, text, lesson.cache).wv


def _fit_once(model: Any, text: Corpus, cache: dict | None) -> Any:
    """Runs that share a cache fit the same settings on the same text only once."""
    if cache is None:
        return model.fit(text)
    key = repr(model), text.digest()
    if key not in cache:
        cache[key] = model.fit(text)
    return cache[key]


def random_vectors(words: list[str], size: int, seed: int) -> WordVectors:
    return WordVectors(words, np.random.default_rng(seed).uniform(-0.05, 0.05, (len(words), size)))


def aligned(vectors: WordVectors, words: list[str], seed: int) -> np.ndarray:
    """A vector for each word. One that is missing gets that of another case, or a random one."""
    rows = vectors.vocabulary.ids(words)
    if (rows < 0).any():
        folded = {normalise(w): row for row, w in reversed(list(enumerate(vectors.index_to_key)))}
        rows = np.where(rows < 0, [folded.get(word, -1) for word in words], rows)
        if (rows < 0).all():
            raise UserError("the word vectors hold none of the training text's words")
        log.info(
            f"the word vectors hold {np.sum(rows >= 0):,} of the network's {len(words):,} words"
        )
    table = vectors.vectors[rows]
    noise = np.random.default_rng(seed).normal(size=table[rows < 0].shape)
    table[rows < 0] = noise * table[rows >= 0].std() / 4
    return table
