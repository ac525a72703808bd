import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from newscnn.classifier.mixture import Mixture
from newscnn.classifier.preprocessing import split
from newscnn.corpus.corpus import Corpus


def test_the_true_coefficients_are_found():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(20_000, 2, 3))
    labels = (3 * scores[:, 0] + 0.5 * scores[:, 1] + rng.gumbel(size=(20_000, 3))).argmax(axis=1)
    fitted = Mixture(np.ones(2)).fitted(scores, labels)
    np.testing.assert_allclose(fitted.coefficients, [3, 0.5], rtol=0.08)
    np.testing.assert_allclose(fitted.shares(scores), [6 / 7, 1 / 7], atol=0.02)


def test_a_few_easy_documents_do_not_make_it_certain():
    fitted = Mixture(np.ones(1)).fitted(np.array([[[1.0, 0]]] * 5), np.zeros(5, int))
    assert 1 < fitted.coefficients[0] < 4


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
