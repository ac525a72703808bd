import zlib
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import chi2_contingency
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from newscnn.classifier.lesson import Labelled, Lesson
from newscnn.classifier.members import linear_training as linear
from newscnn.classifier.members.linear import Linear
from newscnn.classifier.members.ngram_kernels import spell
from newscnn.classifier.members.ngrams import Block, choose_blocks
from newscnn.classifier.members.svm import BIAS
from newscnn.classifier.recipes import recipe_named
from newscnn.corpus.corpus import Corpus
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.corpus.vocabulary import Vocabulary


@given(st.lists(st.lists(st.sampled_from(["ab", "b", "中ab"]), max_size=6), max_size=4))
def test_ngram_counts_equal_those_of_spelled_out_ngrams(documents):
    for block, sequences in [
        (Block(1.0, (1, 2)), [tuple(d) for d in documents]),
        (Block(1.0, (2, 4), " ", -2), ["".join(w + " " for w in d[-2:]) for d in documents]),
    ]:
        offsets, _, counts = block.bags(Corpus.of(documents))
        for number, s in enumerate(sequences):
            expected = Counter(s[i : i + n] for n in block.sizes for i in range(len(s) - n + 1))
            assert sorted(counts[offsets[number] : offsets[number + 1]]) == sorted(
                expected.values()
            )


def trained(news, name, **settings):
    corpus = Tokenizer().encode(news.texts[:100])[0]
    labels = np.unique(news.labels[:100], return_inverse=True)[1]
    data = Labelled(corpus, np.eye(5, dtype=bool)[labels], np.ones(100, np.float32))
    lesson = Lesson(data, [], Corpus.of([]), recipe_named(name, **settings), "en", 0, 2)
    trainer = linear.LinearTrainer(linear.fit_ngrams(lesson, corpus), lesson)
    _, weights = trainer.fit([np.arange(50), np.arange(90)])
    return weights, trainer.ngrams.matrix(corpus)[:90], labels[:90], trainer


def test_features_equal_scikit_learns_but_for_the_power_of_the_idf(news):
    _, x, _, trainer = trained(news, "tfidf-svm", ngrams="words")
    theirs = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit(trainer.lesson.data.corpus)
    theirs.idf_ = theirs.idf_**0.75
    expected = theirs.transform(trainer.lesson.data.corpus)[:90]
    np.testing.assert_allclose((x @ x.T).toarray(), (expected @ expected.T).toarray(), atol=1e-5)


@pytest.mark.parametrize(("compact", "tolerance"), [(False, 1e-5), (True, 0.05)])
def test_scores_are_the_features_times_the_weights(news, compact, tolerance):
    weights, x, _, trainer = trained(news, "tfidf-svm")
    member = Linear.of(trainer.ngrams, weights, weights[0], compact)
    scores = member.scores(trainer.lesson.data.corpus)[:90, 0]
    np.testing.assert_allclose(scores, x @ weights + weights[0], atol=tolerance)


def test_the_svm_reaches_liblinears_solution(news, monkeypatch):
    monkeypatch.setattr(linear, "PASSES", 100)
    weights, x, labels, trainer = trained(news, "tfidf-svm", cost=0.7)
    freedom = linear.bayes_freedom(trainer._counts(np.float32(np.arange(100) < 90))[0])
    for c in range(5):
        # Freedom r is the same as scaling the feature by its root.
        scale = np.sqrt(freedom[:, c])
        balance = {1: 18 / np.sum(labels == c), 0: 1}
        svm = LinearSVC(C=0.7, class_weight=balance, intercept_scaling=float(BIAS), tol=1e-8)
        svm.fit(sparse.csr_matrix(x.multiply(scale)), (labels == c) * 1)
        np.testing.assert_allclose(weights[1:, c], (svm.coef_[0] * scale)[1:], atol=2e-3)
        assert weights[0, c] == pytest.approx(svm.intercept_[0], abs=2e-3)


def test_naive_bayes_equals_scikit_learns(news):
    weights, x, labels, _ = trained(news, "naive-bayes")
    expected = MultinomialNB().fit(x, labels).feature_log_prob_.T[1:]
    np.testing.assert_allclose(weights[1:], expected - expected.mean(1, keepdims=True), atol=5e-3)


def test_chi_square_equals_scipys_and_limits_the_features(news):
    expected = chi2_contingency([[8, 3], [2, 27]], correction=False).statistic
    assert linear.chi_square(np.array([[8.0, 3.0]]), np.array([10, 30])) == pytest.approx(
        [expected]
    )
    assert np.count_nonzero(trained(news, "chi2-svm", features=50)[0][1:].any(axis=1)) == 50


@given(st.lists(st.text(st.characters(), max_size=4)))
def test_hashes_are_zlibs(words):
    def crc(text):
        return zlib.crc32(text.encode(errors="surrogatepass"))

    letters, gaps = Vocabulary(words).letters, np.ones(len(words), bool)
    assert spell(*letters, True, gaps)[0].tolist() == list(map(crc, words))
    assert spell(*letters, False, gaps)[0].tolist() == list(map(crc, " ".join([*words, ""])))


def test_in_mixed_text_each_word_gets_the_ngrams_of_its_script():
    corpus = Corpus.of([["北京"], ["rain"], ["rain"]])
    offsets, *_ = choose_blocks("all", corpus, "en")[2].bags(corpus)
    assert np.diff(offsets).tolist() == [3, 6, 6]  # 北 京 北京; rai ain in_ rain ain_ rain_
