import numpy as np

from newscnn.classifier.lesson import Labelled
from newscnn.classifier.mixture import Mixture


def held(labels, classes):
    return Labelled(None, np.eye(classes, dtype=bool)[labels], np.ones(len(labels)))


def test_the_true_coefficients_are_found():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(20_000, 2, 3))
    labels = (3 * scores[:, 0] + 0.5 * scores[:, 1] + rng.gumbel(size=(20_000, 3))).argmax(axis=1)
    fitted = Mixture.typical([1, 1]).fitted(scores, held(labels, 3))
    np.testing.assert_allclose(fitted.coefficients[-1], [3, 0.5], rtol=0.08)
    np.testing.assert_allclose(fitted.shares(scores), [6 / 7, 1 / 7], atol=0.02)


def test_a_few_easy_documents_do_not_make_it_certain():
    fitted = Mixture.typical([1]).fitted(np.array([[[1.0, 0]]] * 5), held([0] * 5, 2))
    assert 1 < fitted.coefficients.item() < 4


def test_a_later_member_is_asked_only_about_the_doubtful_documents():
    first, asked = np.array([[[9.0, 0]], [[1, 0]], [[0, 9]]]), []

    def second(documents):
        asked.extend(documents)
        return np.array([[[0.0, 3]]])

    result = Mixture(np.array([[1.0, 0], [1, 1]])).calibrated(
        Mixture(np.array([[1.0, 0], [1, 1]])).consult([first.__getitem__, second], 3, 0.9)
    )
    assert asked == [1]
    np.testing.assert_allclose(result[:, 1], 1 / (1 + np.exp([9, -2, -9])))
