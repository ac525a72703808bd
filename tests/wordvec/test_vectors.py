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
