import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from newscnn import Classifier
from newscnn.errors import UserError
from newscnn.storage import archive
from newscnn.topics import LDA
from newscnn.wordvec import Word2Vec

FIXTURES = Path(__file__).parent.parent / "fixtures"
STORED = sorted(FIXTURES.glob("format-*/*.newscnn"))


def rezipped(data, name, change):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(result, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return result.getvalue()


def array(change):
    def changed(data):
        np.save(result := io.BytesIO(), change(np.load(io.BytesIO(data))))
        return result.getvalue()

    return changed


def text(old, new):
    return lambda data: data.replace(old, new)


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_every_stored_model_still_gives_its_predictions(path):
    expected = json.loads(path.with_suffix(".json").read_text("utf-8"))
    probabilities = Classifier.load(path).predict_proba(expected["texts"])
    np.testing.assert_allclose(probabilities, expected["probabilities"], atol=1e-4)


def test_a_stored_word2vec_still_has_its_vectors_and_goes_on():
    model = Word2Vec.load(FIXTURES / "format-2" / "vectors.w2v")
    np.testing.assert_allclose(model.wv["the"], [-0.0116, 0.0063, 0.1303, 0.2262], atol=1e-4)
    assert len(model.partial_fit([["the", "quango"]] * 3).wv) == 25


def test_a_stored_topic_model_still_gives_its_shares(run, sample):
    folder = FIXTURES / "format-1"
    shares = run("topics", "infer", folder / "topics.lda", sample / "en-new.txt").out
    expected = np.loadtxt(folder / "topics.tsv")
    np.testing.assert_allclose(np.loadtxt(shares.splitlines()), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("manifest.json", text(b'"version": 2', b'"version": 99'), "newer newscnn"),
        ("manifest.json", text(b'"business", ', b""), "damaged"),
        ("manifest.json", text(b'"num_topics": 48', b'"num_topics": 3'), "damaged"),
        ("manifest.json", text(b'"num_topics": 48', b'"num_topics": 50'), "damaged"),
        ("manifest.json", text(b'"length": 96', b'"length": 9600000'), "length must be"),
        ("manifest.json", text(b'"filters": 96', b'"filters": 4000'), "disagrees"),
        ("linear/weights.npy", array(lambda a: a[:-1]), "damaged"),
        ("linear/weights.npy", array(lambda a: a.astype(object)), "damaged"),
        ("linear/bias.npy", array(lambda a: a * np.nan), "damaged"),
        ("linear/kept.npy", array(lambda a: a | 1), "damaged"),
        ("topics/cells.npy", array(lambda a: a + 2**30), "damaged"),
        ("weighting/idf.npy", array(lambda a: a[:5]), "damaged"),
        ("network/conv_0.npy", array(lambda a: a * np.nan), "damaged"),
        ("network/bag_table.npy", array(lambda a: a[:-1]), "damaged"),
    ],
)
def test_a_file_that_disagrees_with_itself_is_refused(
    model_file, tmp_path, member, change, message
):
    (tmp_path / "bad").write_bytes(rezipped(model_file.read_bytes(), member, change))
    with pytest.raises(UserError, match=f"bad: .*{message}"):
        Classifier.load(tmp_path / "bad")


def test_other_files_are_refused(model_file, tmp_path):
    LDA(2, iterations=1).fit([["a"]]).save(tmp_path / "topics")
    (tmp_path / "vectors").write_text("1 2\nrain 0.5 0.5\n")
    (tmp_path / "cut").write_bytes(model_file.read_bytes()[:-100])
    for path in tmp_path.iterdir():
        with pytest.raises(UserError, match="expected a .*file from `newscnn train`"):
            Classifier.load(path)


def test_the_size_limit_is_checked_before_unpacking(model_file, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    monkeypatch.setattr(archive, "read_member", None)
    with pytest.raises(UserError, match="larger than the limit"):
        Classifier.load(model_file)


def test_the_file_holds_no_training_text(model_file, news):
    with zipfile.ZipFile(model_file) as members:
        contents = b"".join(map(members.read, members.namelist())).lower()
    assert not any(text[:30].lower().encode() in contents for text in news.texts)


@pytest.mark.parametrize("name", ["default", "birnn-cnn", "naive-bayes"])
def test_a_migrated_model_can_be_saved_again_and_trained_further(name, tmp_path):
    texts = json.loads((FIXTURES / "format-1" / f"{name}.json").read_text("utf-8"))["texts"]
    model = Classifier.load(FIXTURES / "format-1" / f"{name}.newscnn")
    model.save(tmp_path / "model")
    before = Classifier.load(tmp_path / "model").predict_proba(texts)
    assert np.array_equal(before, model.predict_proba(texts))
    model.partial_fit(texts[-2:], model.classes_[:2], epochs=20)
    assert np.trace(model.predict_proba(texts)[-2:, :2]) > np.trace(before[-2:, :2])


def test_a_recipe_that_is_not_in_the_table_loads(model, model_file, tmp_path, news):
    renamed = text(b'"name": "default"', b'"name": "our-own"')
    (tmp_path / "own").write_bytes(rezipped(model_file.read_bytes(), "manifest.json", renamed))
    loaded = Classifier.load(tmp_path / "own")
    assert np.array_equal(loaded.scores(news.test_texts), model.scores(news.test_texts))
