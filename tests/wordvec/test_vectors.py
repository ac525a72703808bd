import gensim
import numpy as np
import pytest
from gensim.models import KeyedVectors

from newscnn.errors import UserError
from newscnn.wordvec import WordVectors

WORDS = [f"w{n}" for n in range(400)] + ["W1"]


@pytest.fixture(scope="module")
def both():
    ours = WordVectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 6)))
    theirs = KeyedVectors(6)
    theirs.add_vectors(WORDS, ours.vectors)
    return ours, theirs


@pytest.mark.parametrize("query", [(["w1"], []), (["w1", "w2"], ["w3"]), ([np.ones(6)], [])])
@pytest.mark.parametrize("topn", [5, 1000])
def test_most_similar_equals_gensims(both, query, topn):
    ours, theirs = (dict(wv.most_similar(*query, topn=topn)) for wv in both)
    assert list(ours)[:20] == list(theirs)[:20]
    assert {word: theirs[word] for word in ours} == pytest.approx(ours, abs=1e-5)


def test_other_queries_equal_gensims(both):
    ours, theirs = both
    assert ours.similarity("w1", "w2") == pytest.approx(theirs.similarity("w1", "w2"), abs=1e-6)
    assert ours.doesnt_match(WORDS[:7]) == theirs.doesnt_match(WORDS[:7])
    assert "w1" in ours and "x" not in ours
    with pytest.raises(KeyError, match="'x' is not in"):
        ours["x"]


def test_evaluations_equal_gensims(both, tmp_path):
    ours, theirs = both
    rng, lines = np.random.default_rng(0), [": section", "w1 w2 w3 unknown"]
    for n in range(200):
        a, b, c = rng.choice(WORDS[:20], 3, replace=False)
        lines.append(f"{a} {b} {c} {theirs.most_similar([b, c], [a])[n % 2][0]}")
    (tmp_path / "questions").write_text("\n".join(lines))
    first, second = (wv.evaluate_word_analogies(tmp_path / "questions") for wv in both)
    assert first[0] == pytest.approx(second[0]) and first[1] == second[1]

    pairs = [f"w{n}\tw{n + 30}\t{rng.random():.2f}" for n in range(30)] + ["w1\tunknown\t1"]
    (tmp_path / "pairs").write_text("\n".join(["Word 1\tWord 2\tHuman (mean)", *pairs]))
    first, second = (wv.evaluate_word_pairs(tmp_path / "pairs") for wv in both)
    np.testing.assert_allclose(np.hstack(first), np.hstack(second), atol=1e-5)


def test_a_broken_question_is_named(both, tmp_path):
    (tmp_path / "questions").write_text("w1 w2 w3 w4\nw1 w2 w3\n")
    with pytest.raises(UserError, match="questions:2"):
        both[0].evaluate_word_analogies(tmp_path / "questions")


@pytest.mark.parametrize("row", ['"{}","{}","{}"', "{};{};{},0", "{}\t{}\tN\t{}e0\t7", "{} {} {}"])
def test_word_pairs_in_other_layouts(tmp_path, row):
    wv = WordVectors(["a", "b", "c"], [[1, 0], [1, 1], [0, 1]])
    rows = [row.format(*fields) for fields in (("Ａ", "b", 9), ("a", "c", 1))]
    (tmp_path / "pairs").write_text("\n".join(["A title", "", *rows]), "utf-8")
    _, spearman, unknown = wv.evaluate_word_pairs(tmp_path / "pairs")
    assert (spearman[0], unknown) == pytest.approx((1, 0))


QUERIES = {
    "weights": lambda wv: wv.most_similar([("w1", 2.0), "w2", ("w3", -0.5)], ["w4"]),
    "restrict_vocab": lambda wv: wv.most_similar("w40", topn=5, restrict_vocab=20),
    "every cosine": lambda wv: wv.most_similar("w1", topn=None),
    "similar_by_vector": lambda wv: wv.similar_by_vector(wv["w1"] + wv["w2"], 4),
    "similar_by_word": lambda wv: wv.similar_by_word("w1", 4),
    "get_vector": lambda wv: [wv.get_vector("w1"), wv.get_vector("w1", norm=True)],
    "mean": lambda wv: wv.get_mean_vector(["w1", "unknown", "w2"], np.array([1, 5, -3])),
    "plain mean": lambda wv: wv.get_mean_vector(["w1", "w2"], None, False, True),
    "n_similarity": lambda wv: wv.n_similarity(["w1", "w2"], ["w3", "w4", "w5"]),
}


@pytest.mark.parametrize("name", QUERIES)
def test_queries_equal_gensims(name):
    words, rows = [f"w{n}" for n in range(50)], np.random.default_rng(0).normal(size=(50, 6))
    theirs = gensim.models.KeyedVectors(6)
    theirs.add_vectors(words, rows)
    ours, expected = QUERIES[name](WordVectors(words, rows)), QUERIES[name](theirs)
    if isinstance(ours, list) and isinstance(ours[0], tuple):
        assert dict(ours) == pytest.approx(dict(expected), abs=1e-5)
    else:
        np.testing.assert_allclose(ours, expected, atol=1e-5)


@pytest.mark.parametrize("how", ["ignore", "replace"])
def test_unicode_errors_as_in_gensim(tmp_path, how):
    (tmp_path / "v.txt").write_bytes(b"1 2\ncaf\xc3 1 2\n")
    kinds = WordVectors, gensim.models.KeyedVectors
    ours, theirs = (k.load_word2vec_format(tmp_path / "v.txt", unicode_errors=how) for k in kinds)
    assert ours.index_to_key == theirs.index_to_key
