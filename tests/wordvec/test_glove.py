from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscnn.corpus.corpus import Corpus
from newscnn.kernels.rows import Rows
from newscnn.wordvec import GloVe
from newscnn.wordvec.cooccurrence import PAIR, Cooccurrences
from newscnn.wordvec.glove import Parameters, train
from newscnn.wordvec.jobs import Jobs


@given(st.lists(st.text("abcdef"), max_size=5), st.integers(1, 4), st.integers(1, 30))
def test_counts_equal_a_double_loop_in_any_number_of_shards(lines, window, max_pairs):
    documents = [list(line) for line in [*lines, "ab"]]
    text = Jobs(Corpus.of(documents), 1, 2)
    rank = {word: row for row, word in enumerate(text.words)}
    expected = Counter()
    for words in documents:
        for a, b in np.ndindex(len(words), len(words)):
            if 0 < abs(a - b) <= window and rank[words[a]] <= rank[words[b]]:
                expected[rank[words[a]], rank[words[b]]] += 1 / abs(a - b)
    shards = Cooccurrences(text, window, max_pairs, 2, np.random.default_rng(0)).shards()
    pairs = np.concatenate(list(shards)).tolist()
    assert len(pairs) == len(expected)
    assert {(i, j): count for i, j, count in pairs} == pytest.approx(dict(expected))


def test_the_first_step_follows_finite_differences():
    start = np.random.default_rng(0).normal(size=(4, 4))  # three numbers and a bias for each row

    def loss(p):
        misses = [p[i, :3] @ p[j, :3] + p[i, 3] + p[j, 3] - np.log(5) for i, j in ((0, 3), (1, 2))]
        return 0.5**0.75 * np.square(misses).sum() / 2

    biases = np.stack([start[:, 3], np.ones(4)], 1).astype(np.float32)
    model = Parameters(Rows.of(start[:, :3]), Rows.of(np.ones((4, 8))), biases)
    reported = train(np.array([(0, 1, 5)], PAIR), model, np.float32(0.01), np.float32(10))
    after = np.column_stack([model.vectors.array[:, :3], biases[:, 0]])
    nudges = np.eye(16).reshape(16, 4, 4) * 1e-5
    slopes = [(loss(start + nudge) - loss(start - nudge)) / 2e-5 for nudge in nudges]
    assert reported == pytest.approx(loss(start), rel=1e-5)
    np.testing.assert_allclose((start - after).ravel() / 0.01, slopes, atol=1e-3)


def test_words_of_a_theme_end_up_together(themed):
    wv = GloVe(vector_size=8, epochs=50).fit(themed).wv
    assert all(wv.most_similar(word)[0][0][0] == word[0] for word in wv)


def test_huge_counts_give_finite_vectors():
    model = GloVe(vector_size=8).fit([list("abcdefghij") * 100_000])
    assert np.isfinite(model.wv.vectors).all()
    assert model.losses_[-1] < model.losses_[0]
