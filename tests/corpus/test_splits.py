import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from newscnn.corpus.corpus import Corpus
from newscnn.corpus.splits import split


@given(st.lists(st.tuples(st.text("ab", max_size=3), st.integers(0, 3)), min_size=1))
def test_a_split_keeps_copies_together_and_every_class_in_training(rows):
    texts, labels = map(np.array, zip(*rows, strict=True))
    kept, held = split(Corpus.of(map(list, texts)), labels, 0.5, 0)
    assert sorted([*kept, *held]) == list(range(len(rows)))
    assert not set(texts[kept]) & set(texts[held])
    assert set(labels[kept]) == set(labels)


def test_a_split_is_stratified():
    labels = np.repeat([0, 1, 2], [70, 20, 10])
    _, held = split(Corpus.of([str(n)] for n in range(100)), labels, 0.2, 0)
    assert np.bincount(labels[held]).tolist() == [14, 4, 2]
