import contextlib

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from newscnn.errors import UserError
from newscnn.wordvec import WordVectors

load = WordVectors.load_word2vec_format
ROW = np.array([1.5, -2], "<f4").tobytes()
WORDS = st.lists(st.text("a1中\xa0\u3000.", min_size=1), min_size=1, max_size=5, unique=True)
NAMES = st.sampled_from(["v.txt", "v.bin", "v.txt.gz", "v.bin.xz"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("vectors")


@given(WORDS, st.floats(width=32, allow_nan=False, allow_infinity=False), NAMES)
def test_vectors_come_back_exactly(folder, words, number, name):
    wv = WordVectors(words, [[number, n] for n in range(len(words))])
    wv.save_word2vec_format(folder / name)
    assert list(load(folder / name)) == words
    assert np.array_equal(load(folder / name).vectors, wv.vectors)


@given(st.binary(max_size=40), st.sampled_from([b"", b"2 2\n", b"1 2\na "]), NAMES)
def test_any_bytes_load_as_finite_vectors_or_get_a_user_error(folder, data, start, name):
    (folder / name).write_bytes(start + data)
    with contextlib.suppress(UserError):
        assert np.isfinite(load(folder / name).vectors).all()


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_reads_ours_and_we_read_gensims(tmp_path, binary):
    ours = WordVectors(["雨", "snow"], [[0.1, 2e-7], [3, -4]])
    ours.save_word2vec_format(tmp_path / "ours", binary=binary)
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "ours", binary=binary)
    theirs.save_word2vec_format(tmp_path / "theirs", binary=binary)
    back = load(tmp_path / "theirs", binary=binary)
    assert list(back) == list(ours) and np.array_equal(back.vectors, ours.vectors)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("v.txt", b"a 1.5 -2\nb 1.5 -2"),
        ("v.txt", b"\xef\xbb\xbf2 2\r\na 1.5 -2 \r\n\r\nb\t1.5\t-2 \r\n"),
        ("v.bin", b"2 2\na " + ROW + b"b " + ROW),
        ("v.bin", b"2 2\na " + ROW + b"\nb " + ROW + b"\n"),
    ],
)
def test_the_usual_variants_load(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    wv = load(tmp_path / name)
    assert (list(wv), wv.vectors.tolist()) == (["a", "b"], [[1.5, -2]] * 2)


def test_a_word_with_a_space_is_read_but_not_written(tmp_path):
    (tmp_path / "v").write_text("new york 1 2\n. . . 3 4\n")
    assert list(wv := load(tmp_path / "v")) == ["new york", ". . ."]
    with pytest.raises(UserError, match="new york"):
        wv.save_word2vec_format(tmp_path / "out")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("v.txt", b"1000000000000 2\na 1 2\n"),
        ("v.bin", b"1000000000000 2\na " + ROW),
        ("v.bin", b"1 1000000000000\na " + ROW),
        ("v.bin", b"2 2\na " + ROW + b"b " + ROW[:5]),
        ("v.txt", b"a 1 2\nb 1"),
        ("v.txt", b"a 1 2\nb 1 nan"),
        ("v.txt", b"a 1 2\rb 1 2\r"),
        ("v.txt", b""),
    ],
)
def test_a_cut_off_or_boastful_file_is_refused(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(UserError, match=name):
        load(tmp_path / name)
