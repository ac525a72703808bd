import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge as TheirRidge

from newscnn import Classifier
from newscnn.classifier import ridge
from newscnn.classifier.cotraining import Run
from newscnn.classifier.explain import explain
from newscnn.corpus.corpus import Corpus
from newscnn.topics import LDA


def themes(count, seed):
    """Four classes. Each has 200 words of its own, so a few labels show hardly any of them."""
    rng, labels = np.random.default_rng(seed), np.arange(count) % 4
    own = np.arange(800).reshape(4, 200)
    letters = np.random.default_rng(0).choice(list("abcdefghijklmnop"), (800, 6))
    words = np.array(["".join(word) for word in letters])
    texts = [[*rng.choice(own[label], 4), *rng.integers(800, size=2)] for label in labels]
    return [" ".join(words[text]) for text in texts], labels


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_ridge_equals_scikit_learns_and_really_leaves_one_out(form):
    rng = np.random.default_rng(0)
    x = (rng.random((90, 200)) * (rng.random((90, 200)) < np.linspace(0, 0.2, 200))).astype("f4")
    y, known = rng.normal(size=(30, 2)).astype("f4"), np.arange(30)
    scores, duals = ridge.Ridge(ridge.products(form(x)), known).solve(y)
    centred = x - x.mean(axis=0)
    theirs = TheirRidge(ridge.PENALTY * x.var(axis=0).sum(), fit_intercept=False)
    expected = theirs.fit(centred[:30], y).predict(centred)
    weights, bias = ridge.weights_of(form(x), duals)
    np.testing.assert_allclose(x @ weights + bias, expected, atol=1e-3)
    np.testing.assert_allclose(scores[30:], expected[30:], atol=1e-3)
    without = theirs.fit(centred[1:30], y[1:]).predict(centred[:1])
    np.testing.assert_allclose(scores[:1], without, atol=1e-3)


def test_unlabelled_text_helps_and_rounds_of_teaching_help_more(monkeypatch):
    (texts, labels), test = themes(1000, 1), themes(400, 2)

    def accuracy(more):
        return Classifier(workers=1).fit(texts[:12], labels[:12], unlabelled=more).score(*test)

    alone, taught = accuracy([]), accuracy(texts[12:])
    monkeypatch.setattr("newscnn.classifier.cotraining.ROUNDS", 0)
    assert alone + 0.15 < accuracy(texts[12:]) < taught


def test_rounds_that_drift_are_undone(news, monkeypatch):
    def fit():
        model = Classifier(workers=1).fit(news.texts[:150], news.labels[:150], unlabelled=more)
        return model.scores(news.test_texts)

    def upside_down(run, ridges):
        return [opinion._replace(scores=-opinion.scores) for opinion in run.first]

    more = news.texts[150:]
    monkeypatch.setattr(Run, "next_opinions", upside_down)
    drifted = fit()
    monkeypatch.setattr("newscnn.classifier.cotraining.ROUNDS", 0)
    assert np.array_equal(drifted, fit())


@pytest.mark.parametrize("recipe", ["default", "tfidf-svm"])
def test_every_label_is_scored_out_of_fold_so_random_labels_score_as_chance(news, recipe):
    labels = np.random.default_rng(0).permutation(news.labels[:150])
    model = Classifier(recipe).fit(news.texts[:150], labels, unlabelled=news.texts[150:])
    truth, probabilities = model.held_out_
    assert sorted(model.held_rows_) == list(range(150))
    assert truth.tolist() == labels[model.held_rows_].tolist()
    assert np.mean(model.classes_[probabilities.argmax(axis=1)] == truth) < 0.33
    assert probabilities.max(axis=1).mean() < 0.33
    assert model.score(news.texts[:150], labels) > 0.9  # it has learned from all of them


def test_it_is_no_surer_of_the_rows_that_it_guessed_at(tmp_path):
    (texts, labels), (new, _) = themes(400, 1), themes(400, 2)
    Classifier(workers=1).fit(texts, [*labels[:40], *[None] * 360]).save(tmp_path / "model")
    model, seen = Classifier.load(tmp_path / "model"), texts[40:]
    sureness = [model.predict_proba(part).max(axis=1).mean() for part in (seen, new)]
    echoing = model.mixture_.probabilities(model.scores(seen)).max(axis=1).mean()
    assert 2 * abs(sureness[0] - sureness[1]) < echoing - sureness[1]


def test_a_few_label_model_has_epochs_topics_and_reasons_and_goes_on_learning(news, tmp_path):
    model = Classifier().fit(news.texts[:100], news.labels[:100], unlabelled=news.texts[100:])
    assert (
        model.member_names_ == ["linear", "ngrams", "vectors", "topics"]
        and len(model.history_) == 5
    )
    model.save(tmp_path / "model")
    loaded = Classifier.load(tmp_path / "model")
    assert np.array_equal(loaded.scores(news.test_texts), model.scores(news.test_texts))
    assert LDA.load(tmp_path / "model").top_words(3) and explain(loaded, news.texts[0])["words"]
    before = loaded.score(news.test_texts, news.test_labels)
    loaded.partial_fit(news.texts[100:], news.labels[100:])
    assert loaded.score(news.test_texts, news.test_labels) >= before > 0.7


def test_changing_a_setting_of_the_network_keeps_the_network(news):
    model = Classifier(epochs=1, dim=8, filters=4).fit(news.texts[:20], news.labels[:20])
    assert model.member_names_ == ["linear", "network"]


@pytest.mark.parametrize("texts", [["a", "b"], ["a a", "a a"], ["?", "!"], ["x y", ""]])
def test_the_least_of_texts(texts):
    assert np.isfinite(Classifier().fit(texts, [0, 1]).predict_proba(texts)).all()


@pytest.mark.parametrize(
    "settings", [{}, {"few": 0, "network": "none"}, {"linear": "none", "network": "none"}]
)
def test_pretrained_reads_the_text_as_written_and_needs_only_its_file(
    news, encoder_folder, tmp_path, monkeypatch, settings
):
    model = Classifier("pretrained", encoder=encoder_folder, **settings)
    model.fit(news.texts, news.labels).save(tmp_path / "model")
    monkeypatch.setattr("newscnn.classifier.classifier.open_encoder", None)
    loaded = Classifier.load(tmp_path / "model")
    scores = loaded.scores(news.test_texts)
    np.testing.assert_allclose(scores, model.scores(news.test_texts), atol=1e-5)
    assert np.mean(loaded.classes_[scores[:, -1].argmax(axis=1)] == news.test_labels) > 0.35
    assert loaded.encode(["A  Late\nGoal"]).openings.tolist() == ["A Late Goal"]
    assert loaded.predict(Corpus.of([["the", "striker", "scored"]])).shape == (1,)
    assert loaded.predict_proba([]).shape == (0, 5)


def test_the_encoder_is_spared_the_documents_that_the_others_are_sure_of(news, encoder_folder):
    model = Classifier("pretrained", encoder=encoder_folder, network="none", sure=0.999)
    encoder, asked = model.fit(news.texts, news.labels).members_[-1].encoder, []
    encode = encoder.encode
    encoder.encode = lambda texts, workers: asked.extend(texts) or encode(texts)
    model.predict([*news.test_texts, "And so on"])
    assert "And so on" in asked and len(asked) < 40
