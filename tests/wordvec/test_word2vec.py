import gensim
import numpy as np
import pytest

from newscnn.corpus.corpus import Corpus
from newscnn.errors import UserError
from newscnn.wordvec import GloVe, Word2Vec
from newscnn.wordvec.text import Text
from newscnn.wordvec.word2vec import keep_chances
from newscnn.wordvec.word2vec_kernel import train

MODES = [{"sg": sg, "hs": hs, "negative": 0 if hs else 2} for sg in (0, 1) for hs in (0, 1)]


def gradient(loss, matrix):
    result = np.zeros_like(matrix)
    for place in np.ndindex(matrix.shape):
        nudge = np.zeros_like(matrix)
        nudge[place] = 1e-5
        result[place] = (loss(matrix + nudge) - loss(matrix - nudge)) / 2e-5
    return result


@pytest.mark.parametrize("mode", MODES)
def test_the_update_follows_finite_differences_of_the_loss(mode):
    """The document is words 0 1 2 with a window of 1, and every negative is word 3."""
    model, rng, rate = Word2Vec(vector_size=4, window=1, **mode), np.random.default_rng(0), 1e-3
    counts = np.array([5, 4, 3, 2])
    tables = model._tables(counts, rng)
    tables.noise[:] = 3 if mode["negative"] else 0
    (worker,) = model._team(counts, tables, 1, rng)
    inputs, outputs = (copy.rows.array[:, :4] for copy in worker[:2])
    inputs[:], outputs[:] = rng.normal(size=inputs.shape) / 2, rng.normal(size=outputs.shape) / 2
    v, u = inputs.astype(float), outputs.astype(float)

    def loss(v, u, centre, context):
        path = slice(*tables.paths.starts[centre : centre + 2])
        own = zip(tables.paths.nodes[path], tables.paths.turns[path], strict=True)
        targets = list(own) if mode["hs"] else [(centre, 1), (3, -1), (3, -1)]
        hidden = v[context] if mode["sg"] else [v[context].mean(axis=0)]
        return sum(np.log1p(np.exp(-sign * u[row] @ h)) for h in hidden for row, sign in targets)

    total, slope_v, slope_u = 0, 0, 0
    for window in [(0, [1]), (1, [0, 2]), (2, [1])]:
        total += loss(v, u, *window)
        # CBOW gives each of the C context words the whole error: C times its gradient.
        scale = 1 if mode["sg"] else len(window[1])
        slope_v += scale * gradient(lambda x, window=window: loss(x, u, *window), v)
        slope_u += gradient(lambda x, window=window: loss(v, x, *window), u)

    reported, _ = train(np.arange(3, dtype=np.int32), np.array([3]), rate, rate, tables, worker)
    assert reported == pytest.approx(total, rel=0.005)
    np.testing.assert_allclose((v - inputs) / rate, slope_v, atol=0.02)
    np.testing.assert_allclose((u - outputs) / rate, slope_u, atol=0.02)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("mode", [*MODES, {"hs": 1, "negative": 2}])
def test_words_of_a_theme_end_up_together(themed, mode, workers):
    wv = Word2Vec(vector_size=8, sample=0, workers=workers, **mode).fit(themed).wv
    assert all(other[0] == word[0] for word in wv for other, _ in wv.most_similar(word, topn=9))


def test_the_loss_is_a_mean_that_falls_and_does_not_depend_on_the_workers(themed):
    one, two = (Word2Vec(vector_size=8, workers=n).fit(themed * 10).losses_ for n in (1, 2))
    assert one[-1] < one[0] < 6 * np.log(2)  # what six coin tosses would cost
    assert two[-1] == pytest.approx(one[-1], rel=0.03)


def test_vocabulary_and_subsampling_equal_gensims(news):
    documents = [text.split() for text in news.texts]
    theirs = gensim.models.Word2Vec(min_count=2)
    theirs.build_vocab(documents)
    ours = Word2Vec(vector_size=8, min_count=2, epochs=1).fit(documents).wv
    assert set(ours) == set(theirs.wv.index_to_key)
    assert ours.counts.tolist() == [theirs.wv.get_vecattr(word, "count") for word in ours]
    chances = [theirs.wv.get_vecattr(word, "sample_int") / 2**32 for word in ours]
    np.testing.assert_allclose(keep_chances(ours.counts, 1e-3), chances, atol=1e-6)


def test_the_end_of_a_long_document_is_trained():
    document = [f"w{n % 50}" for n in range(10_000)] + ["new", "words"]
    slow, fast = (
        Word2Vec(vector_size=8, min_count=1, alpha=alpha).fit([document]).wv
        for alpha in (1e-9, 0.05)
    )
    assert np.abs(slow[["new", "words"]] - fast[["new", "words"]]).max(axis=1).min() > 1e-3


@pytest.mark.parametrize("kind", [Word2Vec, GloVe])
def test_a_generator_gives_the_same_vectors_and_each_epoch_calls_back(themed, kind):
    seen = []
    listed = kind(vector_size=8, epochs=3, workers=1).fit(themed, lambda m: seen.append(m.wv["a0"]))
    generated = kind(vector_size=8, epochs=3, workers=1).fit(iter(d) for d in themed)
    assert np.array_equal(listed.wv.vectors, generated.wv.vectors)
    assert len({vector.tobytes() for vector in seen}) == 3


def test_the_hash_seed_does_not_matter(python):
    script = """from newscnn.wordvec import Word2Vec
wv = Word2Vec(vector_size=8, workers=1).fit([list("abcdefgh")] * 99).wv
print(list(wv), wv.vectors.tolist())"""
    assert len({python("-c", script, PYTHONHASHSEED=seed).stdout for seed in "12"}) == 1


@pytest.mark.parametrize("length", [3, 1000, 300_000])
def test_lines_of_any_length_give_every_thread_work(length):
    corpus = Corpus.of([["a", "b", "c"] * (length // 3)] * (300_000 // length))
    text = Text(corpus, 1, workers=4)
    assert text.jobs >= 16
    assert np.array_equal(np.concatenate([text.job(n)[0] for n in range(text.jobs)]), corpus.ids)


@pytest.mark.parametrize("kind", [Word2Vec, GloVe])
@pytest.mark.parametrize(
    ("documents", "message"),
    [
        (["plain strings", "not tokens"], "list of tokens"),
        ([list("abcde")], "min_count"),
        ([["a"], ["b"]] * 9, "no word has a context"),
        ([["a"] * 9], "two distinct words"),
        ([], "no words"),
    ],
)
def test_hopeless_text_is_refused(kind, documents, message):
    with pytest.raises(UserError, match=message):
        kind().fit(documents)


@pytest.mark.parametrize("settings", [{"negative": 0}, {"vector_size": 10**9}, {"window": 0}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(UserError, match=next(iter(settings))):
        Word2Vec(**settings)


@pytest.mark.parametrize("kind", [Word2Vec, GloVe])
def test_divergence_blames_the_rate(themed, kind):
    with pytest.raises(UserError, match="learning rate"):
        kind(vector_size=8, alpha=100).fit(themed)
