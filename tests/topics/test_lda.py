import numpy as np
import pytest

from newscnn.corpus.corpus import Corpus
from newscnn.errors import UserError
from newscnn.topics import LDA
from newscnn.topics.scores import coherence


def fit(documents, **settings):
    return LDA(**{"num_topics": 4, "alpha": 0.1, "iterations": 100, "workers": 2} | settings).fit(
        documents
    )


@pytest.fixture(scope="module")
def lda(themed):
    return fit([*themed, []])


def test_planted_topics_are_found(lda, themed):
    assert sorted("".join({word[0] for word in top}) for top in lda.top_words()) == list("abcd")
    assert lda.topic_word_.shape == (4, 40) and len(lda.words_) == 40
    np.testing.assert_allclose(lda.transform(themed), lda.doc_topic_[:-1], atol=0.04)
    # Ten equally likely words, and theta gives the right topic (15 + 0.1) / (15 + 0.4).
    assert lda.perplexity(themed) == pytest.approx(10 * 15.4 / 15.1, rel=0.01)


def test_the_same_seed_and_workers_give_the_same_model(lda, themed):
    assert np.array_equal(fit([*themed, []]).doc_topic_, lda.doc_topic_)
    assert not np.array_equal(fit([*themed, []], seed=1).doc_topic_, lda.doc_topic_)


def test_an_empty_or_unknown_document_holds_the_prior(lda):
    np.testing.assert_allclose([lda.doc_topic_[-1], *lda.transform([[], ["unknown"]])], 0.25)


def test_a_document_gets_the_same_theta_alone_and_in_a_batch(lda, themed):
    document = ["a1", "b2", "b3"]
    assert np.array_equal(lda.transform([document])[0], lda.transform([*themed, document])[-1])


def test_more_topics_than_tokens():
    lda = fit([["a", "b"], ["c"]], num_topics=7)
    for rows in (lda.doc_topic_, lda.topic_word_, lda.transform([["a"]])):
        np.testing.assert_allclose(rows.sum(axis=1), 1)


def test_the_callback_sees_each_sweep(themed):
    seen = []
    LDA(4, iterations=3).fit(themed, callback=lambda lda: seen.append(lda.topic_word_.tobytes()))
    assert len(set(seen)) == 3


def test_coherence_by_hand():
    corpus = Corpus.of([["a", "b", "a"], ["a", "b"], ["a", "c"], ["c"]])
    expected = [np.log(0.5 / (0.75 * 0.5)) / -np.log(0.5), -1, -1]
    assert coherence(corpus, [["a", "b"], ["b", "c"], ["a", "missing"]]) == pytest.approx(expected)


def test_saving_and_loading(lda, themed, tmp_path):
    lda.save(tmp_path / "topics")
    loaded = LDA.load(tmp_path / "topics")
    assert np.array_equal(loaded.transform(themed), lda.transform(themed))
    assert np.array_equal(loaded.doc_topic_, lda.doc_topic_)


@pytest.mark.parametrize("topics", [0, 10**9])
def test_a_silly_number_of_topics_is_refused(topics):
    with pytest.raises(UserError, match="num_topics"):
        LDA(topics)


@pytest.mark.parametrize("count", [0, 1, 3, 999])
def test_top_words_equal_a_full_sort(count):
    words = np.random.default_rng(0).integers(500, size=(40, 50)).astype(str).tolist()
    lda = LDA(4, iterations=5).fit(words)
    tops = np.argsort(-lda.counts_.T, kind="stable")[:, :count]
    assert lda.top_words(count) == np.array(lda.words_)[tops].tolist()


def test_auto_finds_a_planted_prior_and_it_is_saved(tmp_path):
    rng, alpha = np.random.default_rng(0), np.array([0.1, 0.3, 0.9])
    topics = [rng.choice(3, 40, p=theta) for theta in rng.dirichlet(alpha, 1000)]
    documents = [[f"{k}-{rng.integers(10)}" for k in own] for own in topics]
    lda = LDA(3, alpha="auto", iterations=300).fit(documents)
    np.testing.assert_allclose(np.sort(lda.alpha_), alpha, rtol=0.2)
    lda.save(tmp_path / "topics")
    np.testing.assert_allclose(
        LDA.load(tmp_path / "topics").transform([[]])[0], lda.alpha_ / lda.alpha_.sum(), rtol=1e-5
    )
    given = LDA(3, alpha=alpha, iterations=1).fit(documents)
    given.save(tmp_path / "given")
    assert LDA.load(tmp_path / "given").alpha_.tolist() == alpha.tolist()
    for wrong in ([0.1, 0.2], "automatic", [1, 1, -1]):
        with pytest.raises(UserError, match="alpha"):
            LDA(3, alpha=wrong)


def test_the_likelihood_by_hand_and_at_each_sweep(themed):
    # With one topic and beta = 1, "a a b" has the probability 1/2 * 2/3 * 1/4.
    lda = LDA(1, beta=1, iterations=1).fit([["a", "a", "b"]])
    assert lda.log_likelihood_ == pytest.approx(np.log(1 / 12) / 3)
    assert lda.show_topic(0) == [("a", 0.6), ("b", 0.4)]
    trace = []
    LDA(4, 0.1, iterations=20).fit(themed, lambda lda: trace.append(lda.log_likelihood_))
    assert len(trace) == 20 and trace[0] < trace[5] < trace[-1] + 0.01


def test_common_words_are_dropped_and_pyldavis_gets_its_tables(themed):
    tables = fit([["the", *words] for words in themed], max_share=0.5).for_pyldavis()
    assert "the" not in tables["vocab"] and set(tables["doc_lengths"]) == {30}
    assert tables["topic_term_dists"].shape == (4, 40) and tables["term_frequency"].sum() == 24_000
    np.testing.assert_allclose(tables["doc_topic_dists"].sum(axis=1), 1)
