"""Files written for Excel, and files written to be read again."""

import csv

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from newscnn.commands.dedupe import write_documents
from newscnn.corpus.reading import Document, read_labelled, read_texts
from newscnn.corpus.reading.writing import table_writer
from newscnn.errors import UserError


def written(path, *rows):
    with table_writer(path) as write:
        for cells in rows:
            write(cells)
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_excel_and_our_reader_can_open_it(tmp_path):
    path, text = tmp_path / "out.csv", '中文, "引号"\n第二行'
    cells = [("Label", "体育"), ("text", text), ("label", "财经"), ("probability", 0.5)]
    assert written(path, cells)[0] == ["Label", "text", "label_2", "probability"]
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert [(d.label, d.text) for d in read_labelled(path)] == [("体育", text)]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "＝1", "-inf"])
def test_no_text_becomes_a_formula(tmp_path, text):
    assert written(tmp_path / "out.csv", [(text, text)]) == [["'" + text]] * 2


@pytest.mark.parametrize("value", ["-3.5", -3.5, "+7", "-1e-05", "a=b", "007"])
def test_numbers_and_plain_text_stay(tmp_path, value):
    assert written(tmp_path / "out.csv", [("x", value)])[1] == [str(value)]


def test_rows_with_differing_names_lose_nothing(tmp_path):
    first = [("text", "a"), ("label", "guess 1")]
    second = [("tags", ["体育"]), ("label", "own"), ("text", None), ("label", "guess 2")]
    assert written(tmp_path / "out.csv", first, second) == [
        ["text", "label", "tags", "label_2"],
        ["a", "guess 1", "", ""],
        ["", "guess 2", '["体育"]', "own"],
    ]


def test_a_text_too_long_for_excel_is_kept_and_reported(tmp_path, caplog):
    assert written(tmp_path / "out.csv", [("text", "x" * 40_000)])[1] == ["x" * 40_000]
    assert "Excel cannot fit" in caplog.text


def test_a_failure_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), table_writer(path) as write:
        write([("text", "new")])
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("suffix", [".xls", ".ods", ".parquet", ".zip"])
def test_a_format_that_is_only_read_is_refused(tmp_path, suffix):
    with pytest.raises(UserError, match="name a .csv, .tsv, .xlsx or .jsonl file"):
        written(tmp_path / f"out{suffix}")


def test_no_formula_follows_a_semicolon(tmp_path):
    assert written(tmp_path / "out.csv", [("x", "news;=1+1")])[1] == ["news;'=1+1"]
    assert b'"news;' in (tmp_path / "out.csv").read_bytes()


def test_tab_separated_lines_are_written_as_they_came(tmp_path):
    content = 'a\t"First story\nb\t=Second\tstory\n'
    (tmp_path / "in.tsv").write_text(content)
    write_documents(tmp_path / "out.tsv", list(read_labelled(tmp_path / "in.tsv")))
    assert (tmp_path / "out.tsv").read_text() == content


@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz", "out.jsonl"])
def test_other_columns_are_kept(tmp_path, name):
    (tmp_path / "in.csv").write_text("id,title,body,topic\n7,T,B,a\n")
    write_documents(tmp_path / name, list(read_labelled(tmp_path / "in.csv")))
    [document] = read_labelled(tmp_path / name)
    assert document[:2] == ("T B", "a")
    assert document.columns[2:] == (("id", "7"), ("original_title", "T"), ("original_body", "B"))


TEXTS = st.lists(st.sampled_from([*'ab,;" \t\n\r字=\ufeff', "text", "__label__"])).map("".join)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    st.lists(st.tuples(TEXTS, st.sampled_from(["a", "review", "world news"])), min_size=1),
    st.sampled_from(["out.csv", "out.tsv", "out.txt", "out.jsonl"]),
    st.booleans(),
)
def test_documents_are_read_back_the_same(tmp_path, rows, name, labelled):
    rows = [(text, label if labelled else None) for text, label in rows]
    try:
        write_documents(tmp_path / name, [Document(*row, "") for row in rows])
    except UserError as error:
        assert ".jsonl" in str(error) and name != "out.jsonl"
        assert not labelled or any("\n" in text for text, _ in rows)
    else:
        read = read_labelled if labelled else read_texts
        assert [document[:2] for document in read(tmp_path / name)] == rows
