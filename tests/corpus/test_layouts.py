"""Files with one document a line: tabs, fastText and JSON Lines, and doubts between them."""

import pytest

from newscnn.corpus.reading import ReadOptions, read_labelled, read_texts
from newscnn.errors import UserError

STORIES = "a\tThe first story of the day\nb\tThe second story of the day\na\tAnd the third story\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="news.tsv", reader=read_labelled, **options):
        (tmp_path / name).write_bytes(content.encode())
        return [(d.label, d.text) for d in reader(tmp_path / name, ReadOptions(**options))]

    return read


def test_a_line_is_split_once_at_the_labels_tab_with_no_quoting(read):
    rows = [("a", '"A lone quote'), ("b", "one\ttab"), ("a", 'and\u2028more"'), ("b", "plain")]
    assert read("".join(f"{label}\t{text}\n" for label, text in rows)) == rows
    assert read("".join(f"{text}\t{label}\n" for label, text in rows)) == rows


def test_a_class_named_like_a_column_is_no_header(read):
    rows = [("review", "A fine film"), ("sport", "A late goal"), ("review", "A dull book")]
    assert read("".join(f"{label}\t{text}\n" for label, text in rows)) == rows


def test_ids_are_not_taken_for_labels(read):
    content = "".join(f"{n}\t{'ab'[n % 2]}\tstory number {n}\n" for n in range(40))
    with pytest.raises(UserError, match="1 '0', 2 'a', 3 'story number 0'.*--label-column"):
        read(content)
    assert read(content, label_column="2", text_columns=("3",))[1] == ("b", "story number 1")
    with pytest.raises(UserError, match="--text-column"):
        read(content, reader=read_texts)


def test_format_settles_the_side(read):
    with pytest.raises(UserError, match="--text-column and --label-column"):
        read("finance\tbonds\n")
    assert read("finance\tbonds\n", format="label-text") == [("finance", "bonds")]
    assert read("finance\tbonds\n", format="text-label") == [("bonds", "finance")]
    assert read("a\tbonds\n", reader=read_texts, format="lines") == [(None, "a\tbonds")]


def test_indented_prose_has_no_labels(read):
    assert read("\tOne\n\tTwo\n", reader=read_texts) == [(None, "One"), (None, "Two")]


def test_an_unusual_header_is_refused_until_it_is_settled(read):
    with pytest.raises(UserError, match="--header.*--no-header"):
        read("Rubrik\tMeldung\n" + STORIES)
    assert read("Rubrik\tMeldung\n" + STORIES, header=True) == read(STORIES)
    assert len(read("Rubrik\tMeldung\n" + STORIES, header=False)) == 4
    assert len(read("Rubrik\tMeldung\n" + STORIES, label_column="rubrik")) == 3


@pytest.mark.parametrize("delimiter", "\t,")
def test_a_title_does_not_become_a_class(read, delimiter):
    with pytest.raises(UserError, match="a title.*'March export'"):
        read(("March export\t\n" + STORIES).replace("\t", delimiter), "news.csv")


def test_fasttext(read):
    content = "__label__体育 球队获胜\nShares fall, again\t__label__money\n"
    assert read(content) == [("体育", "球队获胜"), ("money", "Shares fall, again")]
    assert read(content + "__label__a __label__b both\n")[2] == (("a", "b"), "both")


def test_json_lines_join_title_and_body(read):
    content = '{"body": "B", "label": 3}\n{"label": ["x"], "title": "T", "body": "C"}\n'
    assert read(content, "news.jsonl") == [("3", "B"), ("x", "T C")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "cut', "one whole object"),
        ("[" * 100_000, "one whole object"),
        ('{"label": "b"}', "no 'text'"),
        ('{"text": "b", "label": [["x"]]}', "a label or a list of labels"),
    ],
    ids=range(4),
)
def test_bad_json_lines(read, line, message):
    with pytest.raises(UserError, match=f"news.jsonl:2: .*{message}"):
        read('{"text": "a", "label": "x"}\n' + line, "news.jsonl")
