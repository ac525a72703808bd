"""Writing rows as a CSV file that Excel opens with CJK text intact and with no formulas."""

import csv
import json
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from newscnn.corpus.lines import WORKBOOKS, log, write_text
from newscnn.errors import UserError
from newscnn.files import StrPath, plain_suffix

Cells = Sequence[tuple[str, object]]

FORMULA = re.compile(r"[\t\r]|\s*[-+=@－＋＝＠]")
NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
EXCEL_CELL = 32_767  # characters


def as_text(value: object) -> str:
    if isinstance(value, list | dict | bool):  # from JSON Lines
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def defuse(text: str) -> str:
    """An apostrophe before anything that a spreadsheet would run as a formula."""
    return "'" + text if FORMULA.match(text) and not NUMBER.fullmatch(text) else text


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


def arrange(cells: Cells, places: dict[tuple[str, int], int]) -> list[str]:
    """The cells in the order of `places`, which gains a column for each new name."""
    # Equal names are counted from the right, so that a "label" added to the end of each row
    # keeps its column whether or not the row had a label of its own.
    later = Counter(name for name, _ in cells)
    row = {}
    for name, value in cells:
        later[name] -= 1
        row[places.setdefault((name, later[name]), len(places))] = as_text(value)
    return [row.get(place, "") for place in range(len(places))]


@contextmanager
def spreadsheet(path: StrPath) -> Iterator[Callable[[Cells], None]]:
    """Yield `write(cells)`, which adds a row of (name, value) cells to the file.

    Any row may bring new names, so rows wait in a temporary file until the header is known.
    """
    suffix = plain_suffix(path)
    if suffix in WORKBOOKS:
        raise UserError(f"{path}: workbooks cannot be written; name a .csv file, which Excel opens")
    places: dict[tuple[str, int], int] = {}
    # Without a byte-order mark, Excel assumes the system's legacy encoding.
    with (
        write_text(path, "utf-8-sig") as file,
        tempfile.TemporaryFile("w+", encoding="ascii", dir=Path(path).resolve().parent) as waiting,
    ):
        yield lambda cells: print(json.dumps(arrange(cells, places)), file=waiting)
        writer = csv.writer(file, delimiter="\t" if suffix == ".tsv" else ",")
        writer.writerow(map(defuse, unique(name for name, _ in places)))
        waiting.seek(0)
        long = 0
        for row in map(json.loads, waiting):
            writer.writerow([*map(defuse, row), *[""] * (len(places) - len(row))])
            long += any(len(cell) > EXCEL_CELL for cell in row)
    if long:
        log.warning(
            f"{path}: {long:,} rows hold a text over {EXCEL_CELL:,} characters. "
            "The file has all of it, but Excel cannot fit it in a cell"
        )
