import numpy as np

from newscnn.classifier.lesson import Labelled
from newscnn.classifier.mixture import Mixture


def held(labels, classes):
    return Labelled(None, np.eye(classes, dtype=bool)[labels], np.ones(len(labels)))


def fit(scores, data):
    return Mixture.typical([1] * scores.shape[1], data).fitted(scores, data)


def test_with_several_labels_each_class_gets_its_true_offset():
    rng, offsets = np.random.default_rng(0), [-3, 0, 1]
    scores = rng.normal(size=(20_000, 1, 3))
    targets = 2 * scores[:, 0] + offsets + rng.logistic(size=(20_000, 3)) > 0
    fitted = fit(scores, Labelled(None, targets, np.ones(20_000), multi=True))
    np.testing.assert_allclose(
        [*fitted.coefficients[0], *fitted.offsets[0]], [2, *offsets], atol=0.1
    )
    assert fitted.chosen(np.array([[0.1, 0.2, 0.1], [0.9, 0.1, 0.6]])).sum(axis=1).tolist() == [
        0,
        2,
    ]


def test_the_true_coefficients_are_found():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(20_000, 2, 3))
    labels = (3 * scores[:, 0] + 0.5 * scores[:, 1] + rng.gumbel(size=(20_000, 3))).argmax(axis=1)
    fitted = fit(scores, held(labels, 3))
    np.testing.assert_allclose(fitted.coefficients[-1], [3, 0.5], rtol=0.08)
    np.testing.assert_allclose(fitted.shares(scores), [6 / 7, 1 / 7], atol=0.02)


def test_a_few_easy_documents_do_not_make_it_certain():
    fitted = fit(np.array([[[1.0, 0]]] * 5), held([0] * 5, 2))
    assert 1 < fitted.coefficients.item() < 4


def test_a_later_member_is_asked_only_about_the_doubtful_documents():
    first, asked = np.array([[[9.0, 0]], [[1, 0]], [[0, 9]]]), []

    def second(documents):
        asked.extend(documents)
        return np.array([[[0.0, 3]]])

    mixture = Mixture(np.array([[1.0, 0], [1, 1]]), np.zeros((2, 2)))
    result = mixture.calibrated(mixture.consult([first.__getitem__, second], 3, 0.9))
    assert asked == [1]
    np.testing.assert_allclose(result[:, 1], 1 / (1 + np.exp([9, -2, -9])))
