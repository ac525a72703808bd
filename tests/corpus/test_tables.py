"""CSV and TSV: headers, the choice of columns, and quotes."""

import pytest

from newscnn.corpus.reading import ReadOptions, read_labelled, read_texts
from newscnn.errors import UserError


@pytest.fixture
def read(tmp_path):
    def read(content, name="news.csv", reader=read_labelled, **options):
        (tmp_path / name).write_bytes(content.encode())
        return [(d.label, d.text) for d in reader(tmp_path / name, ReadOptions(**options))]

    return read


@pytest.mark.parametrize(("name", "delimiter"), [("news.csv", ","), ("news.tsv", "\t")])
def test_a_quoted_megabyte_with_line_breaks_is_one_document(read, name, delimiter):
    text = "One line; of, many\n\n" * 50_000
    content = f'label{delimiter}text\na{delimiter}"{text}"\nb{delimiter}short\n'
    assert read(content, name) == [("a", text), ("b", "short")]


def test_rows_keep_their_cells_and_first_line(tmp_path):
    (path := tmp_path / "news.csv").write_text('id, text, by\n7, "a,\nb", me\n8,c\n')
    assert [(d.source, d.columns) for d in read_texts(path)] == [
        (f"{path}:2", (("id", "7"), ("text", "a,\nb"), ("by", "me"))),
        (f"{path}:4", (("id", "8"), ("text", "c"), ("by", ""))),
    ]


@pytest.mark.parametrize("title", ["March export", "March export,", "News, March", "sep=,"])
def test_a_title_above_the_header_is_reported(read, caplog, title):
    assert read(f"{title}\n\nlabel,text\na,one\n") == [("a", "one")]
    assert f"news.csv:1: passed over {title.split(',')[0]!r}" in caplog.text


def test_joined_files_repeat_their_header(read):
    assert read("\ufefflabel,text\na,one\n" * 2) == [("a", "one")] * 2


def test_columns_by_usual_name_by_name_and_by_number(read):
    assert read("body,topic_idx,title\nB,4,T\n") == [("4", "T B")]
    assert read("x,y,z\n1,2,3\n", text_columns=("Z", "x"), label_column="y") == [("2", "3 1")]
    assert read("4,T,B\n", text_columns=("2", "3"), label_column="1") == [("4", "T B")]
    assert read("T,4\n", text_columns=("1",)) == [("4", "T")]
    assert read('text\n"a, b"\nc\n', reader=read_texts) == [(None, "a, b"), (None, "c")]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,text\n1,one\n", {}, "1 'id', 2 'text'.*--label-column"),
        ("id,label\n1,a\n", {}, "1 'id', 2 'label'.*--text-column"),
        ("4,7,Banks react\n", {}, "1 '4', 2 '7', 3 'Banks react'.*--text-column"),
        ("label,text\na,one\n", {"label_column": "kind"}, "no column 'kind'.*'label', 2 'text'"),
        ("label,text\na,one\n", {"label_column": "2", "text_columns": ("text",)}, "same column"),
        ("label,text\na,one\nb,two, three\n", {}, "news.csv:3: expected 2 cells but found 3"),
        ("category,text,label\na,one,b\n", {}, "more than one column could be the label"),
        ("label,text\na,one\nTotal\n", {}, "news.csv:3: expected 2 cells but found 1"),
        ('label,text\na,"one\nb,two\n', {}, "news.csv:2: a broken quote"),
    ],
)
def test_doubts_are_refused_with_what_settles_them(read, content, options, message):
    with pytest.raises(UserError, match=message):
        read(content, **options)


def test_tsv_that_quotes_nothing(read):
    assert read('label\ttext\na\t"No," he said\n', "news.tsv") == [("a", '"No," he said')]
    content = 'label\ttext\na\t"one\nb\ttwo"\n'
    with pytest.raises(UserError, match="quotes join 2 lines.*--quote none"):
        read(content, "news.tsv")
    assert read(content, "news.tsv", quote='"') == [("a", "one\nb\ttwo")]
    assert read(content, "news.tsv", format="plain-tsv") == [("a", '"one'), ("b", 'two"')]
