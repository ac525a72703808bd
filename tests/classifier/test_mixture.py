import numpy as np

from newscnn.classifier.mixture import Mixture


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
