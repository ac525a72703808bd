from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, ttest_rel
from sklearn.metrics import f1_score, precision_recall_fscore_support

from newscnn.classifier.mixture import Mixture
from newscnn.evaluation.compare import paired_gain
from newscnn.evaluation.scores import calibration_error, describe, interval, score, table


def model(classes, multi=False):
    mixture = Mixture(None, None, multi, fewest=int(not multi))
    return SimpleNamespace(classes_=np.array(list(classes)), multi_=multi, mixture_=mixture)


def test_scores_by_hand_with_a_label_the_model_never_saw():
    scores = score(["a", "a", "b", "new"], np.eye(2)[[0, 1, 1, 1]], model("ab"))
    assert scores["accuracy"] == 0.5 and scores["unseen_labels"] == ["new"]
    assert scores["confusion"] == [[1, 1, 0], [0, 1, 0], [0, 1, 0]]
    assert scores["classes"]["b"] == pytest.approx(
        {"precision": 1 / 3, "recall": 1, "f1": 0.5, "documents": 1}
    )
    assert scores["macro_f1"] == pytest.approx((2 / 3 + 0.5 + 0) / 3)


def test_calibration_error_by_hand():
    confidence, right = np.array([0.9, 0.6, 0.9, 0.6]), np.array([1, 1, 1, 0])
    assert calibration_error(confidence, right, bins=2) == pytest.approx(0.1)


def test_wide_characters_line_up():
    assert table([["体育", 1], ["art", 0.5]]) == "体育       1\nart   0.5000"


@given(st.lists(st.tuples(st.sampled_from("abcz"), st.integers(0, 3)), min_size=1))
def test_scores_equal_scikit_learns(pairs):
    truth, chosen = zip(*pairs, strict=True)
    predicted = ["abcd"[n] for n in chosen]
    scores = score(truth, np.eye(4)[list(chosen)], model("abcd"))
    expected = precision_recall_fscore_support(truth, predicted, average="macro", zero_division=0)
    ours = [scores[f"macro_{name}"] for name in ("precision", "recall", "f1")]
    assert ours == pytest.approx(expected[:3])


def test_scores_for_several_labels_equal_scikit_learns():
    actual, chosen = np.random.default_rng(0).random((2, 50, 4)) < 0.3
    truth = [[label for label, has in zip("abcd", row, strict=True) if has] for row in actual]
    scores = score(truth, chosen.astype(float), model("abcd", multi=True))
    for mean in ("micro", "macro"):
        assert scores[f"{mean}_f1"] == pytest.approx(f1_score(actual, chosen, average=mean))
    assert scores["accuracy"] == (actual == chosen).all(axis=1).mean()


def test_a_class_that_is_never_predicted_is_named():
    assert "never predicted: b" in describe(score(["a", "b"], np.eye(2)[[0, 0]], model("ab")), "")


def test_intervals_equal_scipys():
    assert interval(7, 30) == pytest.approx(
        binomtest(7, 30).proportion_ci(method="wilson"), abs=1e-4
    )
    first, second = np.random.default_rng(0).integers(2, size=(2, 40))
    one, other = ({"right": "".join(map(str, marks))} for marks in (first, second))
    gain, half = paired_gain([one], [other])
    assert (gain - half, gain + half) == pytest.approx(
        ttest_rel(first, second).confidence_interval()
    )
    assert paired_gain([one] * 3, [other] * 3) == pytest.approx((gain, half))
    assert paired_gain([{"right": "1" * 40}, {"right": "0" * 40}], [{"right": "0" * 40}] * 2)[1] > 1
