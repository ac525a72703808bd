"""The one writer behind every --out. Its suffix chooses CSV, TSV, JSON Lines or a workbook."""

import codecs
import datetime
import json
import math
import pickle
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any

from newscnn.corpus.reading.documents import SUFFIXES, as_text
from newscnn.errors import UserError
from newscnn.progress import log
from newscnn.storage.files import StrPath, open_output, plain_suffix

Cells = Sequence[tuple[str, Any]]

# Where Excel splits cells at semicolons, each one starts a cell, whatever the quotes.
FORMULA = re.compile(r"^(?=[\t\r]|\s*[-+=@－＋＝＠])|(?<=;)(?=[-+=@])")
NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
EXCEL_CELL, EXCEL_ROWS = 32_767, 1_048_576
EMPTY = '""'
TIMES = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def check_writable(path: StrPath) -> None:
    suffix = plain_suffix(path)
    if SUFFIXES.get(suffix) in ("workbook", "parquet") and suffix != ".xlsx" or suffix == ".zip":
        raise UserError(f"{path}: cannot be written; name a .csv, .tsv, .xlsx or .jsonl file")


@contextmanager
def table_writer(path: StrPath, exact: bool = False) -> Iterator[Callable[[Cells], None]]:
    """Yield `write(cells)`, which adds a row of (name, value) cells to the file.

    Unless `exact`, a text file is made safe to open in Excel. Any row may bring new names, so the
    rows wait in a temporary file until the header is known.
    """
    check_writable(path)
    places: dict[tuple[str, int], int] = {}

    def rows() -> Iterator[list[Any]]:
        end, _ = waiting.tell(), waiting.seek(0)
        while waiting.tell() < end:
            row = pickle.load(waiting)  # written just now, to a file with no name
            yield [row.get(place) for place in range(len(places))]

    with tempfile.TemporaryFile() as waiting:
        yield lambda cells: pickle.dump(_arrange(cells, places), waiting)
        names, kind = unique(name for name, _ in places), SUFFIXES.get(plain_suffix(path))
        with open_output(path) as file:
            if kind == "workbook":
                _write_workbook(path, file, names, rows())
            elif kind == "jsonl":
                for row in rows():
                    record = {n: v if v == v else None for n, v in zip(names, row, strict=True)}
                    line = json.dumps(record, ensure_ascii=False, default=str) + "\n"
                    file.write(line.encode(errors="backslashreplace"))
            else:
                delimiter = "\t" if kind == "tsv" or exact and not kind else ","
                _write_text(path, file, delimiter, names, rows(), exact)


def unique(names: Iterable[str]) -> list[str]:
    """The names, with a second "label" (or "Label") as "label_2"."""
    taken: dict[str, str] = {}
    for name in names:
        new, copy = name, 1
        while new.casefold() in taken:
            copy += 1
            new = f"{name}_{copy}"
        taken[new.casefold()] = new
    return list(taken.values())


def _arrange(cells: Cells, places: dict[tuple[str, int], int]) -> dict[int, Any]:
    """Each value under its column in `places`, which gains a column for each new name."""
    # Equal names are counted from the right, so that a "label" added to the end of each row
    # keeps its column whether or not the row had a label of its own.
    later, row = Counter(name for name, _ in cells), {}
    for name, value in cells:
        later[name] -= 1
        row[places.setdefault((name, later[name]), len(places))] = value
    return row


def _write_text(
    path: StrPath,
    file: IO[bytes],
    delimiter: str,
    names: list[str],
    rows: Iterable[list],
    exact: bool,
) -> None:
    def cell(value: Any) -> str:
        text = as_text(value)
        text = text if exact or NUMBER.fullmatch(text) else FORMULA.sub("'", text)
        if re.search('[,;"\t\r\n]|^[ \ufeff]', text):
            return '"' + text.replace('"', '""') + '"'
        return text

    file.write(codecs.BOM_UTF8)  # or Excel assumes the system's legacy encoding
    long = 0
    for row in chain([names], rows):
        cells = list(map(cell, row))
        file.write(f"{delimiter.join(cells) or EMPTY}\r\n".encode(errors="backslashreplace"))
        long += max(map(len, cells), default=0) > EXCEL_CELL
    if long and not exact:
        log.warning(
            f"{path}: {long:,} rows hold a text over {EXCEL_CELL:,} characters. "
            "The file has all of it, but Excel cannot fit it in a cell"
        )


def _write_workbook(path: StrPath, file: IO[bytes], names: list[str], rows: Iterable[list]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True, "remove_timezone": True}) as book:
        sheet, whole = book.add_worksheet(), book.add_format({"num_format": "0"})
        times = {kind: book.add_format({"num_format": form}) for kind, form in TIMES.items()}
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(names) - 1, 18)  # wide enough for a date and time
        for line, row in enumerate(chain([names], rows)):
            for place, value in enumerate(row):
                if type(value) in times:
                    failed = sheet.write_datetime(line, place, value, times[type(value)])
                elif type(value) is bool:
                    failed = sheet.write_boolean(line, place, value)
                elif type(value) is int and float(min(abs(value), 10**21)) == abs(value):
                    failed = sheet.write_number(line, place, value, whole)
                elif type(value) is float and math.isfinite(value):
                    failed = sheet.write_number(line, place, value)
                else:  # never a formula, and with every digit of an id
                    text = as_text(value).encode(errors="backslashreplace").decode()
                    failed = text and sheet.write_string(line, place, text)
                if failed:
                    raise UserError(
                        f"{path}: row {line + 1} does not fit. A workbook holds {EXCEL_ROWS:,} "
                        f"rows and {EXCEL_CELL:,} characters a cell; name a .csv or .jsonl file"
                    )
