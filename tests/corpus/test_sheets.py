"""Workbooks, Parquet and zips, written by other libraries than the ones that read them."""

import datetime
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlwt

from newscnn.corpus.reading import ReadOptions, read_labelled, read_texts, records, workbooks
from newscnn.corpus.reading.writing import table_writer
from newscnn.errors import UserError
from newscnn.storage import files

ROWS = [["label", "text"], [3, "主队晋级决赛"], [None, "Shares fall"], ["007", "A spy film"]]
EXPECTED = [("主队晋级决赛", "3"), ("Shares fall", None), ("A spy film", "007")]


def read(path, **options):
    return [document[:2] for document in read_labelled(path, ReadOptions(**options))]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_xlsx_with_a_title_empty_rows_and_a_margin(tmp_path):
    rows = [[None, "March export"], [], *([None, *row] for row in ROWS[:2]), []]
    assert (
        read(workbook(tmp_path / "a.xlsx", news=rows + [[None, *r] for r in ROWS[2:]])) == EXPECTED
    )


def test_ods_xls_and_parquet(tmp_path):
    table = pd.DataFrame(ROWS[1:], columns=ROWS[0])
    table.to_excel(tmp_path / "a.ods", index=False)
    table.assign(label=["3", None, "007"]).to_parquet(tmp_path / "a.parquet")
    sheet = (book := xlwt.Workbook()).add_sheet("news")
    for r, row in enumerate(ROWS):
        for c, value in enumerate(row):
            sheet.write(r, c, value)
    book.save(tmp_path / "a.xls")
    assert [read(path) for path in tmp_path.iterdir()] == [EXPECTED] * 3


def test_one_of_several_sheets_has_to_be_chosen(tmp_path):
    path = workbook(tmp_path / "a.xlsx", notes=[["Made in March"]], News=ROWS)
    for sheet in (None, "sport"):
        with pytest.raises(UserError, match="--sheet: .*'notes', 'News'"):
            read(path, sheet=sheet)
    assert read(path, sheet="news") == read(path, sheet="3") == EXPECTED


def test_cells_come_back_as_they_went_in(tmp_path):
    when = datetime.datetime(2027, 1, 4, 9, 30)
    row = ["007", 123456789012345, "12345678901234567890", when, when.date(), 0.25, True, "@a =1"]
    names = ["id", "long", "longer", "time", "day", "share", "seen", "text"]
    with table_writer(tmp_path / "b.xlsx") as write:
        (document,) = read_texts(workbook(tmp_path / "a.xlsx", news=[names, row]))
        write([*document.columns, ("formula", "=1+1"), ("huge", 2**63 + 1)])
    cells = openpyxl.load_workbook(tmp_path / "b.xlsx").active[2]
    row[4] = datetime.datetime(2027, 1, 4)  # as openpyxl gives a date
    assert [cell.value for cell in cells] == [*row, "=1+1", str(2**63 + 1)]
    assert cells[8].data_type == "s"


def test_a_text_too_long_for_a_workbook_is_refused_and_not_cut(tmp_path):
    with (
        pytest.raises(UserError, match="row 2 does not fit"),
        table_writer(tmp_path / "b.xlsx") as write,
    ):
        write([("text", "x" * 40_000)])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.zip", "a.json"])
def test_a_cut_off_file(tmp_path, name):
    (tmp_path / name).write_bytes(b'[{"text": "a"}, {"te')
    with pytest.raises(UserError, match=f"{name}: .*(not a whole|cut off)"):
        read(tmp_path / name)


def test_a_small_workbook_that_claims_billions_of_cells_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "text"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(UserError, match="over the limit"):
        read(tmp_path / "a.xlsx")


def test_the_limits_on_unpacking(tmp_path, monkeypatch):
    text = "a late goal " * 2000
    workbook(tmp_path / "a.xlsx", news=[["text"], *([text + str(n)] for n in range(9))])
    pd.DataFrame({"text": [text] * 9}).to_parquet(tmp_path / "a.parquet")  # stored only once
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", text * 9)
    for module in (workbooks, records, files):
        monkeypatch.setattr(module, "MAX_UNPACKED", 100_000)
    for path in tmp_path.iterdir():
        with pytest.raises(UserError, match="over the limit"):
            list(read_texts(path))


def test_a_zip_holds_one_data_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(workbook(tmp_path / "a.xlsx", news=ROWS), "data/a.xlsx")
        archive.writestr("__MACOSX/._a.xlsx", "")
    assert read(tmp_path / "a.zip") == EXPECTED
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("test.csv", "")
    with pytest.raises(UserError, match="one data file, and found data/a.xlsx, test.csv"):
        read(tmp_path / "a.zip")
