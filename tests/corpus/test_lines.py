"""Bytes to lines: compression, encodings, line endings and the size limit."""

import io

import pytest

from newscnn.corpus.reading import ReadOptions, lines, read_texts
from newscnn.corpus.reading.lines import read_lines
from newscnn.errors import UserError
from newscnn.storage.files import open_output


def read(path, **options):
    return [document.text for document in read_texts(path, ReadOptions(**options))]


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz"])
def test_archives_whole_cut_off_and_damaged(tmp_path, suffix):
    path, texts = tmp_path / f"news.txt{suffix}", [f"新闻 {n}" for n in range(300)]
    with open_output(path) as file:
        file.write("\n".join(texts).encode())
    assert read(path) == texts
    whole = path.read_bytes()
    for broken in whole[:-9], whole[:20] + bytes(30) + whole[50:], b"not an archive at all":
        path.write_bytes(broken)
        with pytest.raises(UserError, match="cut off or damaged"):
            read(path)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gb18030", "体育新闻"),
        ("cp932", "㈱髙島屋が①"),
        ("cp949", "스포츠"),
        ("utf-16", "体育 news"),
        ("utf-16-le", "plain English"),
        ("utf-16-be", "plain English"),
    ],
)
def test_other_encodings_need_the_option(tmp_path, encoding, text):
    (path := tmp_path / "news.txt").write_bytes(f"{text}\n".encode(encoding))
    with pytest.raises(UserError, match="news.txt.*--encoding.*gb18030, cp932, cp949.*utf-16"):
        read(path)
    assert read(path, encoding=encoding) == [text]


def test_a_broken_byte_is_placed_or_replaced(tmp_path):
    (path := tmp_path / "news.txt").write_bytes(b"good line\n" * 2000 + b"caf\xe9\n")
    with pytest.raises(UserError, match="news.txt:2001: "):
        read(path)
    assert read(path, encoding_errors="replace")[-1] == "caf\ufffd"


@pytest.mark.parametrize(
    "options", [{"encoding": "utf-9"}, {"encoding": "hex"}, {"encoding_errors": "x"}]
)
def test_unknown_encodings_are_refused(tmp_path, options):
    (path := tmp_path / "news.txt").write_text("news")
    with pytest.raises(UserError, match="--encoding"):
        read(path, **options)


def test_only_line_endings_end_lines(tmp_path):
    texts = ["first", "a\rb", "c\u2028d\x85e\x0cf", "g\0h"]
    (path := tmp_path / "news.txt").write_bytes("\n".join(texts).encode())
    assert read(path) == texts


def test_an_overlong_line_is_refused_before_its_end(monkeypatch):
    monkeypatch.setattr(lines, "MAX_DOCUMENT", 1000)
    source = io.BytesIO(b"x" * 1000 + b"\r\n" + b"x" * 1_000_000)
    with pytest.raises(UserError, match="stdin:2: longer than the limit"):
        list(read_lines("stdin", source, "utf-8", "strict"))
    assert source.tell() < 100_000
