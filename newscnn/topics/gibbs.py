"""The collapsed Gibbs sampler of LDA (Griffiths and Steyvers, 2004).

Every token has a topic. A sweep takes each token out of the counts and draws its topic again:

    p(topic k | all other tokens)  ~  (n_wk + beta) * (n_dk + alpha_k) / (n_k + V beta)

    n_wk  word_topic   tokens of word w with topic k        V  the number of words
    n_dk  doc_topic    tokens of document d with topic k
    n_k   totals       all tokens with topic k

One departure, for speed: it draws for a small group of tokens, from far-apart documents, before it
moves any of them. The draws do not wait for each other, so the processor works on several at once.
The counts are then out of date by at most the group's size. With groups of one it is exact.

`sampler.py` makes the random start, and shares a sweep among threads.
"""

from typing import Any, NamedTuple

import numpy as np

from newscnn.kernels.compiling import hot_kernel, inline
from newscnn.kernels.random import random_fraction
from newscnn.kernels.rows import Rows, draw, load, prefetch, replaced

TOKEN = np.dtype(
    (np.record, [("word", "u4"), ("document", "u4"), ("topic", "u2"), ("drawn", "u2")])
)


class Model(NamedTuple):
    word_topic: Rows  # (V, K)
    doc_topic: Rows  # (D, K)
    alpha: Rows  # one row
    num_topics: int
    beta: np.float32
    v_beta: np.float32


@hot_kernel
def sample(tokens: np.ndarray, group: int, model: Model, totals: Rows, random: np.ndarray) -> None:
    """Draw a new topic for each token."""
    word_topic, doc_topic, alpha, num_topics, beta, v_beta = model
    for start in range(0, len(tokens), group):
        inverse = 1 / (load(totals, 0) + v_beta)
        for n in range(start, min(start + group, len(tokens))):
            prefetch(word_topic, tokens[min(n + 6, len(tokens) - 1)].word)
            w, d, k = tokens[n].word, tokens[n].document, tokens[n].topic

            # Weigh every topic.
            weights = (load(word_topic, w) + beta) * (load(doc_topic, d) + load(alpha, 0)) * inverse

            # Take the token itself out. That lowers the counts of its own topic, and no others.
            n_wk = np.float32(word_topic.array[w, k] - 1)
            n_dk = np.float32(doc_topic.array[d, k] - 1)
            n_k = np.float32(totals.array[0, k] - 1)
            own = (n_wk + beta) * (n_dk + alpha.array[0, k]) / (n_k + v_beta)
            weights = replaced(weights, k, own)

            # Draw.
            tokens[n].drawn = min(draw(weights, random_fraction(random)), num_topics - 1)

        # Move.
        for token in tokens[start : start + group]:
            count(token, -1, model, totals)
            token.topic = token.drawn
            count(token, +1, model, totals)


@inline
def count(token: Any, change: int, model: Model, totals: Rows) -> None:
    model.word_topic.array[token.word, token.topic] += change
    model.doc_topic.array[token.document, token.topic] += change
    totals.array[0, token.topic] += change


@hot_kernel
def count_all(tokens: np.ndarray, model: Model, totals: Rows) -> None:
    for token in tokens:
        count(token, +1, model, totals)
