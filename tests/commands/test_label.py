import csv
import json
from datetime import date
from pathlib import Path

import pytest

from newscnn.errors import UserError
from newscnn.evaluation.dates import parse, periods

ADDED = ["final", "suggested", "probability", "review", "reason"]
SVM = ("--recipe", "tfidf-svm")


def read(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(path, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def sheet(news, run):
    """The first 100 rows have a label, and three of those are wrong."""
    rows = [
        {
            "id": f"{n:03}",
            "date": f"2024-{1 + n % 12:02}-05",
            "text": text,
            "label": label * (n < 100),
        }
        for n, (text, label) in enumerate(zip(news.texts, news.labels, strict=True))
    ]
    for row in rows[:3]:
        row["label"] = "sport" if row["label"] != "sport" else "business"
    write("sheet.csv", rows)
    return rows


def test_it_fills_the_blanks_keeps_the_rest_and_finds_the_wrong_labels(run, sheet, news):
    result = run("label", "sheet.csv", "--out", "out.csv", "--report", "r.html", "--model", "m")
    rows = read("out.csv")
    assert list(rows[0]) == [*sheet[0], *ADDED]
    assert [{name: row[name] for name in sheet[0]} for row in rows] == sheet
    assert all(row["final"] == (row["label"] or row["suggested"]) for row in rows)
    assert sum(row["final"] == label for row, label in zip(rows, news.labels, strict=True)) > 240
    assert sorted(int(row["review"]) for row in rows) == list(range(1, 301))
    labelled = sorted(rows[:100], key=lambda row: int(row["review"]))
    assert {"000", "001", "002"} <= {row["id"] for row in labelled[:8]}
    blank = sorted(rows[100:], key=lambda row: int(row["review"]))
    assert float(blank[0]["probability"]) < 0.6 < float(blank[-1]["probability"])
    assert "95% interval" in result.out and "--recipe pretrained" in result.err
    page = Path("r.html").read_text("utf-8")
    assert page.count("<svg") == 2 and "Over time" in page and "Expect about" in page

    Path("new.txt").write_text("\n".join(news.test_texts))
    run("label", "new.txt", "--model", "m", "--out", "new.csv")
    pairs = zip(read("new.csv"), news.test_labels, strict=True)
    assert sum(row["final"] == label for row, label in pairs) > 35


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl"])
def test_its_own_output_teaches_it_nothing(run, sheet, suffix):
    run("label", "sheet.csv", "--out", "direct.csv", *SVM)
    run("label", "sheet.csv", "--out", f"once.{suffix}", *SVM)
    run("label", f"once.{suffix}", "--out", "twice.csv", *SVM)
    assert read("twice.csv") == read("direct.csv")
    command = ["label", f"once.{suffix}", "--out", "x.csv", "--label-column", "final"]
    assert "holds suggestions" in run(*command, status=1).err


def test_corrections_in_either_column_last(run, sheet, news):
    run("label", "sheet.csv", "--out", "0.csv", *SVM)
    rows = read("0.csv")
    rows[0]["label"], rows[1]["final"], rows[2]["label"] = news.labels[0], news.labels[1], ""
    rows[200]["label"] = accepted = rows[200]["suggested"]
    rows[201]["final"] = other = "sport" if rows[201]["suggested"] != "sport" else "business"
    write("0.csv", [dict(reversed(row.items())) for row in rows])  # people move columns too
    for turn in range(2):
        assert (
            "199  unlabelled" in run("label", f"{turn}.csv", "--out", f"{turn + 1}.csv", *SVM).err
        )
        new = read(f"{turn + 1}.csv")
        assert [new[n]["final"] for n in (0, 1, 200, 201)] == [*news.labels[:2], accepted, other]
        assert new[2]["reason"].startswith("suggested") and new[1]["label"] == sheet[1]["label"]
    assert "199  unlabelled" in run("train", "2.csv", "--out", "m", *SVM).err


def test_columns_of_the_users_own_are_never_replaced(run, sheet):
    write("own.csv", [row | {"review": "mine", "reason1": "", "suggested": "too"} for row in sheet])
    run("label", "own.csv", "--out", "1.csv", *SVM)
    run("label", "1.csv", "--out", "2.csv", *SVM)
    assert read("2.csv") == read("1.csv") and read("2.csv")[0]["review"] == "mine"


def test_several_labels_and_a_row_with_no_text(run, news):
    pairs = enumerate(zip(news.texts, news.labels, strict=True))
    rows = [
        {"text": text, "labels": [label, "news"] if n < 150 else None} for n, (text, label) in pairs
    ]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, [*rows, {"text": " ", "labels": None}])))
    run("label", "in.jsonl", "--out", "out.csv", "--report", "r.html")
    *out, empty = read("out.csv")
    right = [
        {*row["final"].split("|")} == {label, "news"}
        for row, label in zip(out, news.labels, strict=True)
    ]
    assert sum(right[150:]) > 90 and (empty["final"], empty["reason"]) == ("", "no text")
    run("label", "out.csv", "--out", "again.csv")
    assert [row["final"] for row in read("again.csv")[:150]] == [row["final"] for row in out[:150]]


def test_dates():
    cells = ["2024-03-01 10:00", "2024年3月1日", "2024. 3. 1.", "20240301", "01/03/2024", "2024-03"]
    cells += ["Fri, 01 Mar 2024 10:00:00 GMT", "13/03/2024", "soon"]
    assert parse(cells) == [date(2024, 3, 1)] * 7 + [date(2024, 3, 13), None]
    assert periods([date(2024, 3, 6), None, date(2024, 6, 3)]) == [
        date(2024, 3, 4),
        None,
        date(2024, 6, 3),
    ]
    with pytest.raises(UserError, match="cannot be told apart"):
        parse(["01/03/2024"])
