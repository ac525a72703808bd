import copy
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils import estimator_checks

from newscnn import Classifier
from newscnn.classifier.explain import explain
from newscnn.corpus.corpus import Corpus
from newscnn.corpus.reading import read_labelled
from newscnn.errors import UserError
from newscnn.wordvec import WordVectors

QUICK = {"dim": 8, "filters": 8, "epochs": 2, "workers": 1}


def test_the_default_and_each_of_its_parts_learn(model, news):
    truth = np.searchsorted(model.classes_, news.test_labels)
    assert model.score(news.test_texts, news.test_labels) > 0.85
    assert (model.scores(news.test_texts).argmax(axis=2) == truth[:, None]).mean(axis=0).min() > 0.5


def test_a_new_process_predicts_the_same(model, model_file, news, python):
    texts = "\n".join(news.test_texts)
    result = python("-m", "newscnn", "predict", model_file, "--json", input=texts)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["label"] for row in rows] == model.predict(news.test_texts).tolist()
    expected = model.predict_proba(news.test_texts).max(axis=1)
    assert [row["probability"] for row in rows] == pytest.approx(expected, abs=1e-5)
    assert result.stderr == ""


def test_a_text_among_much_longer_ones_gets_the_same_probabilities(model, news):
    texts = ["late goal", " ".join(news.texts)]
    np.testing.assert_allclose(
        model.predict_proba(texts)[0], model.predict_proba(texts[:1])[0], atol=1e-5
    )
    assert model.predict_proba([]).shape == (0, 5)


def test_the_same_seed_gives_the_same_model_and_leaves_global_randomness_alone(model, news):
    np.random.seed(1)
    again = Classifier(few=0, workers=1).fit(news.texts, news.labels)
    assert np.array_equal(again.scores(news.test_texts), model.scores(news.test_texts))
    assert np.random.random() == np.random.RandomState(1).random()


@pytest.mark.parametrize("lang", ["zh", "ja", "ko"])
def test_other_languages(sample, lang, tmp_path):
    texts, labels, *_ = zip(*read_labelled(sample / f"{lang}.tsv"), strict=True)
    Classifier(**QUICK).fit(texts[:45], labels[:45]).save(tmp_path / "model")
    model = Classifier.load(tmp_path / "model")
    assert model.tokenizer_.lang == lang and model.members_[-1].features.characters
    assert model.score(texts[45:], labels[45:]) > 0.4  # chance is 0.2


def test_scikit_learn_and_pandas(news):
    table = pd.DataFrame({"text": news.texts, "label": news.labels}, index=range(900, 600, -1))
    model = Classifier("tfidf-svm", cost=2.0)
    assert is_classifier(model) and clone(model).get_params() == model.get_params()
    assert cross_val_score(model, table.text, table.label, cv=2).min() > 0.8
    numbers = np.unique(news.labels, return_inverse=True)[1] * 7
    search = GridSearchCV(model, {"features": [3, 3000]}, cv=2, scoring="neg_log_loss")
    assert search.fit(np.array(news.texts), numbers).best_params_ == {"features": 3000}
    assert set(search.predict(news.test_texts)) == {0, 7, 14, 21, 28}


def test_a_class_of_one_document_and_nothing_to_hold_out():
    texts, labels = ["rain and snow", "more rain", "a late goal"], ["007", "007", "Sci/Tech"]
    assert Classifier(workers=1).fit(texts, labels).predict(texts).tolist() == labels


def test_a_tiny_dev_set_with_a_new_label_and_a_callback(news):
    epochs, dev = [], (["a late goal", "what"], ["sport", "new"])
    model = Classifier("random-cnn", **QUICK).fit(
        news.texts, news.labels, dev=dev, callback=epochs.append
    )
    assert [epoch["epoch"] for epoch in epochs] == [1, 2]
    assert model.held_out_[0].tolist() == ["sport"]


def test_given_vectors_unlabelled_text_and_train_size(news):
    vectors = WordVectors(["Goal", "zebra"], [[1, 2, 3], [4, 5, 6]])
    model = Classifier("textcnn", embedding="static", train_size=50, **QUICK)
    model.fit(
        news.texts, news.labels, vectors=vectors, unlabelled=["zebra"], dev=(["okapi"], ["sport"])
    )
    known = model.members_[-1].features.vocabulary.index
    table = model.members_[0].weights["table"]
    assert table[[known["goal"] + 1, known["zebra"] + 1]].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert "okapi" not in known


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (["a", "b"], ["x", "x"], "two or more classes"),
        (["", " "], ["x", "y"], "every text is empty"),
        (["a", "b"], ["x"], "2 labels"),
        (["a", float("nan")], ["x", "y"], "text 1 is nan"),
        (["a", "b"], ["x", {}], "label 1 is {}"),
        ("ab", ["x", "y"], "list or a single column"),
    ],
)
def test_bad_training_data(texts, labels, message):
    model = Classifier()
    with pytest.raises(UserError, match=message):
        model.fit(texts, labels)
    with pytest.raises(UserError, match="not trained"):
        model.predict(["a"])


def test_deleting_the_explaining_words_hurts_more_than_deleting_random_ones(model, news):
    rng, remains = np.random.default_rng(0), {"chosen": [], "random": []}
    for text in news.test_texts[:20]:
        (tokens,), reasons = model.encode([text]), explain(model, text, top=3)
        label = model.predict_proba([text]).argmax()
        assert reasons["topics"]
        for kind, words in (("chosen", reasons["words"]), ("random", rng.choice(tokens, 3, False))):
            rest = " ".join(token for token in tokens if token not in words)
            remains[kind].append(np.log(model.predict_proba([rest])[0, label]))
    assert np.mean(np.less(remains["chosen"], remains["random"])) >= 0.9
    assert explain(model, "") == {"words": {}, "topics": []}


def test_text_that_is_already_tokenized_needs_no_segmenter(monkeypatch):
    monkeypatch.setattr("newscnn.corpus.tokenizer._segmenter", None)
    corpus = Corpus.of([["雨", "雪"], ["試合", "得点"]])
    model = Classifier("tfidf-svm", lang="ja").fit(corpus, ["weather", "sport"])
    assert model.predict(corpus).tolist() == ["weather", "sport"]


def test_scikit_learns_own_checks():
    with pytest.warns(UserWarning):  # that it does not inherit from theirs, and takes only text
        estimator_checks.check_estimator(Classifier())
    for name in (
        "check_no_attributes_set_in_init",
        "check_get_params_invariance",
        "check_set_params",
        "check_parameters_default_constructible",
        "check_estimators_unfitted",
        "check_estimator_repr",
    ):
        getattr(estimator_checks, name)("Classifier", Classifier())


@pytest.mark.parametrize("recipe", ["tfidf-svm", "naive-bayes", "random-cnn"])
def test_sample_weight_settles_a_contradiction(recipe):
    texts, labels = ["rain today"] * 2 + ["a goal", "the bank"], ["x", "y", "x", "y"]
    for weights, winner in (([9, 1, 1, 9], "x"), ([1, 9, 9, 1], "y"), ([0, 1, 1, 1], "y")):
        model = Classifier(recipe, min_count=1, **QUICK | {"epochs": 30, "rate": 0.05})
        model.fit(texts, labels, sample_weight=weights, dev=([], []))
        assert model.predict(["rain today"]).tolist() == [winner]


def test_a_trained_model_can_be_pickled_and_copied(model, news):
    for twin in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert np.array_equal(twin.scores(news.test_texts), model.scores(news.test_texts))


@pytest.mark.parametrize("recipe", ["default", "tfidf-svm"])
def test_a_text_of_unknown_words_gets_the_class_priors(sample, recipe):
    texts, labels, *_ = zip(*list(read_labelled(sample / "zh.tsv"))[:50], strict=True)
    model = Classifier(recipe, workers=1).fit(texts, labels)
    *unknown, late = model.predict_proba(["asdf qwer", "", "?!", "zxcv " * 9 + texts[0]])
    np.testing.assert_allclose(unknown, [np.unique(labels, return_counts=True)[1] / 50] * 3)
    assert late.max() > 0.4
