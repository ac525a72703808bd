"""`partial_fit`, which is what `train --from` does."""

import copy

import numpy as np
import pytest
from sklearn.metrics import log_loss

from newscnn import Classifier
from newscnn.errors import UserError
from newscnn.evaluation.scores import score

NETWORK = {"dim": 16, "filters": 16, "epochs": 4, "rate": 0.01, "min_count": 1}
RECIPES = {"default": NETWORK, "tfidf-svm": {}, "naive-bayes": {}, "random-cnn": NETWORK}


def stories(count, seed):
    """Eight words each. Some lean to the story's class, so that no model is always right."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(4, size=count)
    words = (2000 * rng.random((count, 8)) ** 2).astype(int)
    words = np.where(rng.random(words.shape) < 0.45, words // 4 * 4 + labels[:, None], words)
    return np.array([" ".join(f"w{word}" for word in row) for row in words], object), labels


TEST, NEW = stories(3000, 1), stories(4000, 2)


@pytest.fixture(scope="module", params=RECIPES)
def first(request):
    return Classifier(request.param, workers=1, **RECIPES[request.param]).fit(*stories(2500, 0))


def after(first, chosen):
    model = copy.deepcopy(first).partial_fit(NEW[0][chosen], NEW[1][chosen])
    return model, score(TEST[1], model.predict_proba(TEST[0]), model)


@pytest.mark.parametrize("mix", ["one class", "mistakes"])
def test_a_lopsided_batch_is_learned_and_nothing_is_forgotten(first, mix):
    texts, labels = NEW
    chosen = np.flatnonzero(labels == 0 if mix == "one class" else first.predict(texts) != labels)
    model, scores = after(first, chosen := chosen[:200])
    assert scores["accuracy"] > first.score(*TEST) - 0.015 and scores["calibration_error"] < 0.07
    before, now = (
        log_loss(labels[chosen], m.predict_proba(texts[chosen]), labels=range(4))
        for m in (first, model)
    )
    assert now < before


def test_an_even_batch_helps(first):
    assert after(first, slice(None))[1]["accuracy"] > first.score(*TEST) + 0.005


def test_a_new_class_is_refused(first):
    with pytest.raises(UserError, match="no class '7'"):
        first.partial_fit(["w1"], [7])


def test_a_new_model_takes_its_classes_from_the_first_call(news):
    model, texts, labels = Classifier("tfidf-svm"), np.array(news.texts), np.array(news.labels)
    model.partial_fit(texts[:3], labels[:3], classes=np.unique(labels))
    for rows in np.array_split(np.arange(3, 300), 6):
        model.partial_fit(texts[rows], labels[rows])
    assert model.score(news.test_texts, news.test_labels) > 0.8


@pytest.mark.parametrize("mix", ["one class", "mistakes"])
def test_a_lopsided_batch_does_not_wreck_a_model_of_few_labels(mix):
    first = Classifier(workers=1).fit(*stories(300, 0), unlabelled=stories(600, 3)[0])
    chosen = NEW[1] == 0 if mix == "one class" else first.predict(NEW[0]) != NEW[1]
    assert after(first, np.flatnonzero(chosen)[:600])[1]["accuracy"] > first.score(*TEST) - 0.015
