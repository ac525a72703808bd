import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from newscnn.corpus.corpus import Corpus
from newscnn.corpus.vocabulary import Vocabulary

DOCUMENTS = st.lists(st.lists(st.text("ab中", min_size=1, max_size=3), max_size=6), max_size=6)


@given(DOCUMENTS, st.integers(1, 4))
def test_array_operations_equal_list_operations(documents, n):
    corpus = Corpus.of(documents)
    assert list(corpus) == list(corpus.compact()) == documents
    assert list(corpus.head(n)) == [d[:n] for d in documents]
    assert list(corpus.without(["a"])) == [[w for w in d if w != "a"] for d in documents]
    assert list(corpus.within(Vocabulary(["b"]))) == [["b"] * d.count("b") for d in documents]
    assert list(corpus.spelled()) == [[*"".join(d)] for d in documents]
    assert list(corpus.followed_by(corpus.head(n))) == [d + d[:n] for d in documents]
    assert list(corpus.select(np.arange(len(corpus))[::-1])) == documents[::-1]
    assert list(Corpus.join(corpus.batches(n))) == documents


def test_trimming_numbers_the_commonest_first():
    corpus = Corpus.of([["x", "y", "z"], ["z", "y", "z"]]).trimmed(min_count=2)
    assert corpus.vocabulary.words == ["z", "y"]
    assert corpus.matrix().toarray().tolist() == [[1, 1], [2, 1]]
