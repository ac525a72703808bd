import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from newscnn.evaluation.scores import calibration_error, score, table


def test_scores_by_hand_with_a_label_the_model_never_saw():
    scores = score(["a", "a", "b", "new"], np.eye(2)[[0, 1, 1, 1]], ["a", "b"])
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
    scores = score(truth, np.eye(4)[list(chosen)], "abcd")
    expected = precision_recall_fscore_support(truth, predicted, average="macro", zero_division=0)
    ours = [scores[f"macro_{name}"] for name in ("precision", "recall", "f1")]
    assert ours == pytest.approx(expected[:3])
