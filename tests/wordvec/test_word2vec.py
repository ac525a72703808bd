import gensim
import numpy as np
import pytest

from newscnn.corpus.corpus import Corpus
from newscnn.errors import UserError
from newscnn.kernels.compiling import uncompiled
from newscnn.kernels.random import random_states
from newscnn.wordvec import GloVe, Word2Vec, tricks, word2vec
from newscnn.wordvec import word2vec_kernel as kernel
from newscnn.wordvec.jobs import Jobs
from newscnn.wordvec.word2vec_kernel import keep_chances, noise_words, train

MODES = [{"sg": sg, "hs": hs, "negative": 0 if hs else 2} for sg in (0, 1) for hs in (0, 1)]


def set_up(model, counts):
    jobs = Jobs(Corpus.of([np.repeat(np.arange(len(counts)), counts).astype(str)]), 1, 1)
    (tables,) = model._models(jobs, jobs.counts, 1, np.random.default_rng(0))
    return tables, model._scratch(tables, random_states(0, 1)[0])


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
    tables, scratch = set_up(model, [5, 4, 3, 2])
    tables.noise[:] = 3
    inputs, outputs = (matrix.rows.array[:, :4] for matrix in tables[:2])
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

    reported, _ = train(np.arange(3, dtype=np.int32), np.array([3]), (rate, rate), tables, scratch)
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
    jobs = Jobs(corpus, 1, workers=4)
    assert len(jobs) >= 16
    assert np.array_equal(np.concatenate([jobs.tokens(n)[0] for n in range(len(jobs))]), corpus.ids)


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


def test_negatives_follow_the_three_quarter_power_and_every_word_is_one():
    counts = np.array([10**6, 16_000, 1000, 1])
    shares = np.bincount(noise_words(counts, 0.75, np.random.default_rng(0))) / 2**16
    np.testing.assert_allclose(shares[:3], (counts**0.75 / np.sum(counts**0.75))[:3], rtol=0.01)
    assert shares[3] > 0


def test_the_kernel_reads_all_the_noise_and_never_takes_the_word_itself():
    tables, scratch = set_up(Word2Vec(vector_size=4, negative=3), [81, 16, 16, 1])
    assert np.mean(tables.noise == 0) == pytest.approx(27 / 44, abs=0.01)
    tables, seen = tables._replace(noise=np.array([1] * 28 + [0, 2, 3], np.int32)), []
    with uncompiled():
        kernel.learn = lambda _, targets, *rest: seen.extend(scratch.targets[1:targets]) or 0
        kernel.train(np.zeros(40, np.int32), np.array([40]), (0.1, 0.1), tables, scratch)
    assert set(seen) == {1, 2, 3}


def test_a_word_d_places_away_is_in_the_context_by_the_papers_chance():
    (tables, scratch), seen = set_up(Word2Vec(vector_size=4, window=4), [1] * 11), np.zeros(11)
    with uncompiled():
        for _ in range(4000):
            size = kernel.find_context(np.arange(11), 3, 5, 11, tables, scratch)
            seen[scratch.context[:size]] += 1 / 4000
    np.testing.assert_allclose(seen, [0, 0, 0, 0.75, 1, 0, 1, 0.75, 0.5, 0.25, 0], atol=0.03)


def test_training_subsamples_and_lowers_the_rate_in_a_line(monkeypatch):
    calls = []
    monkeypatch.setattr(word2vec, "train", lambda w, _, r, *rest: calls.append((w, r)) or (0, 1))
    documents = [["the"] * 9 + [f"w{n % 100}"] for n in range(5000)]
    Word2Vec(vector_size=4, epochs=2, sample=0.009, alpha=0.1, min_alpha=0.02, workers=1).fit(
        documents
    )
    words, rates = np.concatenate([w for w, _ in calls]), np.array([r for _, r in calls])
    assert np.sum(words == 0) / 90_000 == pytest.approx(0.1 + 0.01, rel=0.05)
    assert np.sum(words > 0) == 10_000
    assert (rates[0, 0], rates[len(rates) // 2, 0], rates[-1, 1]) == pytest.approx(
        (0.1, 0.06, 0.02)
    )


def test_the_threads_changes_to_a_hot_row_add_up():
    views = tricks.views_of(tricks.new_matrix(3, 4, workers=2), np.zeros(3), workers=2)
    with uncompiled():
        for view, change in zip(views, (1, 10), strict=True):
            view.rows.array[tricks.place(view, 1)] += change
        for view in (*views, views[0]):
            tricks.merge(view)
        assert [view.rows.array[tricks.place(view, 1), 0] for view in views] == [11, 11]


@pytest.mark.parametrize("mode", [*MODES[:2], {"hs": 1, "negative": 2}])
def test_a_saved_model_goes_on_with_new_words_as_gensims_does(themed, mode, tmp_path):
    settings = {"vector_size": 8, "sample": 0, "workers": 1} | mode
    model, more = (
        Word2Vec(**settings).fit(themed),
        [[w.replace("a0", "new") for w in d] for d in themed],
    )
    model.save(tmp_path / "model")
    loaded, words = Word2Vec.load(tmp_path / "model"), list(model.wv)
    loaded.workers = 1
    for each in (model, loaded):
        each.partial_fit([*more, ["rare", "a1"]])
    assert np.array_equal(loaded.wv.vectors, model.wv.vectors) and list(model.wv) == [*words, "new"]
    assert all(word[0] == "a" for word, _ in model.wv.most_similar("new"))

    theirs = gensim.models.Word2Vec(themed, **settings)
    theirs.build_vocab([*more, ["rare", "a1"]], update=True)
    assert model.wv.counts.tolist() == [theirs.wv.get_vecattr(word, "count") for word in model.wv]
    if mode["negative"]:
        assert model.output_vectors_.shape == theirs.syn1neg.shape
        likeliest = np.argmax(model.output_vectors_ @ model.wv["b0"])
        assert model.wv.index_to_key[likeliest][0] == "b"

    before = model.wv.vectors.copy()
    model.alpha = 1e-9
    np.testing.assert_allclose(model.partial_fit(themed[:9]).wv.vectors, before, atol=1e-5)
