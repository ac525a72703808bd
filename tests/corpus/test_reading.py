"""The reader as commands use it: every layout, labels, class names, stdin and pipes."""

import csv
import io
import json
import os
import subprocess
import sys
import threading

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from newscnn.corpus.reading import FORMATS, ReadOptions, read_labelled, read_texts
from newscnn.errors import UserError

ROWS = [
    ("world news", "Talks resume, and markets rise again"),
    ("体育", "主队在加时赛中击败对手晋级决赛"),
    ("Sci/Tech", 'A rocket called "Ada" lands; crowds cheer'),
    ("007", "A spy film opens this weekend"),
    ("体育", "女排连胜三场提前出线"),
]
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


def table(rows, **options):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n", **options).writerows(rows)
    return out.getvalue()


def pairs(documents):
    return [(document.label, document.text) for document in documents]


@pytest.fixture
def save(tmp_path):
    def save(content, name="news.txt"):
        (tmp_path / name).write_bytes(content.encode())
        return tmp_path / name

    return save


LAYOUTS = {
    "label-text.tsv": "".join(f"{label}\t{text}\n" for label, text in ROWS),
    "text-label.txt": "".join(f"{text}\t{label}\n" for label, text in ROWS),
    "spaces.tsv": "".join(f" {label} \t{text}\n" for label, text in ROWS),
    "quoted.tsv": table(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "header.tsv": table([("text", "label"), *(row[::-1] for row in ROWS)], delimiter="\t"),
    "header.csv": table([("label", "text"), *ROWS]),
    "header.txt": table([("label", "text"), *ROWS]),
    "chinese.csv": table([("类别", "正文"), *ROWS]),
    "bare.csv": table(ROWS),
    "bare-reversed.csv": table(row[::-1] for row in ROWS),
    "semicolons.csv": table([(" Category ", "TEXT "), *ROWS], delimiter=";"),
    "extra.csv": table([("id", "label", "text", "by"), *((1, *row, "x") for row in ROWS)]),
    "trailing.csv": table([("label", "text", ""), *((*row, "") for row in ROWS)]),
    "lines.jsonl": "".join(json.dumps({"Text": t, "label": c}) + "\n" for c, t in ROWS),
    "json.txt": "".join(json.dumps({"text": t, "label": c}) + "\n" for c, t in ROWS),
}
CHANGES = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no last newline": lambda text: text[:-1],
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_documents(save, name, change):
    path = save(CHANGES[change](LAYOUTS[name]), name)
    assert pairs(read_labelled(path)) == ROWS
    assert pairs(read_texts(path)) == ROWS


def test_plain_lines_are_one_document_each(save):
    lines = ["Title, author and date were lost", "", 'He said, "no', "  ", "one\ttab", "a, b"]
    assert pairs(read_texts(save("\n".join(lines) + "\n"))) == [(None, line) for line in lines]


def test_an_empty_text_is_kept_with_its_source(save):
    path = save("a\tfirst story\n\nb\t\n")
    assert [d[:3] for d in read_labelled(path)] == [
        ("first story", "a", f"{path}:1"),
        ("", "b", f"{path}:3"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "news.txt: there are no documents"),
        ("label,text\n", "news.txt: there are no documents"),
        ("a\tfirst story\nno label here\nb\tthird story\n", "news.txt:2: no label"),
        ("My export\na\tfirst story\nb\tsecond story\n", "news.txt:1: no label"),
        ("label,text\n,one\n,two\n", "news.txt: there are no labels"),
        ('label,text\n"a\nb",one\n', "news.txt:2: .* cannot be a label"),
        ("Sport\tfirst story\nsport\tsecond story\n", "news.txt:2: .*'sport'.*'Sport'"),
        ("IT\tfirst story\nＩＴ\tsecond story\n", "'ＩＴ'.*'IT'"),
    ],
)
def test_bad_labels_are_refused_with_their_place(save, content, message):
    with pytest.raises(UserError, match=message):
        list(read_labelled(save(content)))


def test_a_missing_file_and_an_unknown_format(tmp_path, save):
    with pytest.raises(UserError, match="gone.tsv: cannot be read"):
        list(read_labelled(tmp_path / "gone.tsv"))
    with pytest.raises(UserError, match="--format must be one of"):
        list(read_texts(save("a"), ReadOptions(format="xml")))


def test_class_txt_names_the_numbers(save):
    save("财经\r\n体育\r\n\r\n", "class.txt")
    assert [d.label for d in read_labelled(save("球队获胜\t1\n股市上涨\t0\n"))] == ["体育", "财经"]
    assert [d.label for d in read_labelled(save("A spy film\t007\n"))] == ["007"]
    with pytest.raises(UserError, match="news.txt:2: .*class.txt has no name for the label '2'"):
        list(read_labelled(save("球队获胜\t0\n股市上涨\t2\n")))


@pytest.mark.parametrize(
    "names", ["money\nsport\n", "topic,n\nsport,1\nmoney,0", "1\tsport\n0\tmoney"]
)
def test_label_names(save, names):
    options = ReadOptions(label_names=save(names, "names.txt"))
    path = save('{"text": "a win", "label": 0}\n{"text": "a loss", "label": "sport"}\n')
    assert [d.label for d in read_labelled(path, options)] == ["money", "sport"]


@pytest.mark.parametrize(
    ("lines", "texts"),
    [
        (["first, story", "", "third"], ["first, story", "", "third"]),
        (["", "second"], ["", "second"]),
        (["a\tfirst story", "no label"], ["first story", "no label"]),
        (['{"text": "first"}', '{"text": "second"}'], ["first", "second"]),
    ],
)
def test_stdin_gives_each_line_before_the_next_is_read(monkeypatch, lines, texts):
    reading, writing = os.pipe()
    with open(reading) as stdin, open(writing, "w") as typist:
        monkeypatch.setattr(sys, "stdin", stdin)
        documents = read_texts("-")
        for line, text in zip(lines, texts, strict=True):
            print(line, file=typist, flush=True)
            assert next(documents).text == text
        typist.close()
        assert list(documents) == [] and not stdin.closed


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    content = LAYOUTS["bare.csv"].encode() * 500
    threading.Thread(target=pipe.write_bytes, args=(content,), daemon=True).start()
    assert pairs(read_labelled(pipe)) == ROWS * 500


def test_the_reader_imports_no_numpy():
    code = "import sys, newscnn.corpus.reading; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


LABELS = st.sampled_from(["a", "体育", "007", "world news"])
ONE_LINE = st.text(st.characters(codec="utf-8", exclude_characters="\r\n"))


@seeded
@given(st.lists(st.tuples(LABELS, ONE_LINE), min_size=1))
def test_any_text_survives_a_tab_separated_file(save, rows):
    path = save("".join(f"{label}\t{text}\n" for label, text in rows))
    assert pairs(read_labelled(path, ReadOptions(format="label-text"))) == rows


@seeded
@given(
    st.lists(st.tuples(LABELS, st.text('a,;"\t\n 字\u2028')), min_size=1), st.sampled_from(",;\t")
)
def test_any_text_survives_a_table(save, rows, delimiter):
    content = table([("label", "text"), *rows], delimiter=delimiter, quoting=csv.QUOTE_ALL)
    assert pairs(read_labelled(save(content, "news.csv"))) == rows


PIECES = [*'\t\t\n\n\r,,;" {}:\0字1', "label", "text", "__label__", '{"text":', "\ufeff"]


@settings(seeded, max_examples=500)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.sampled_from(["a.txt", "a.csv", "a.tsv", "a.jsonl"]),
    st.none()
    | st.sampled_from([format for format in FORMATS if format not in ("html", "workbook")]),
    st.sampled_from([(), (), ("2",), ("text",)]),
)
def test_any_file_is_read_or_refused_with_a_message(save, content, name, format, columns):
    for read in read_labelled, read_texts:
        try:
            documents = list(
                read(save(content, name), ReadOptions(text_columns=columns, format=format))
            )
        except UserError as error:
            assert name in str(error)
        else:
            assert read is read_texts or any(d.label for d in documents)
