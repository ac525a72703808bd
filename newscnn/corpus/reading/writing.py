"""Writing back: a CSV file that is safe to open in Excel, or documents to be read again."""

import csv
import json
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from newscnn.corpus.reading.layouts import SUFFIXES, judge
from newscnn.corpus.reading.lines import Document, ReadOptions, log, take_head, write_text
from newscnn.corpus.reading.tables import BODIES, LABELS, TITLES, fold
from newscnn.errors import UserError
from newscnn.storage.files import StrPath, plain_suffix

Cells = Sequence[tuple[str, object]]

FORMULA = re.compile(r"[\t\r]|\s*[-+=@－＋＝＠]")
NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
EXCEL_CELL = 32_767  # characters
TAKEN = {*LABELS, *BODIES, *TITLES}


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
    places: dict[tuple[str, int], int] = {}
    # Without a byte-order mark, Excel assumes the system's legacy encoding.
    with (
        write_text(path, "utf-8-sig") as file,
        tempfile.TemporaryFile("w+", encoding="ascii", dir=Path(path).resolve().parent) as waiting,
    ):
        yield lambda cells: print(json.dumps(arrange(cells, places)), file=waiting)
        writer = csv.writer(file, delimiter="\t" if plain_suffix(path) == ".tsv" else ",")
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


def write_documents(path: StrPath, documents: Sequence[Document]) -> None:
    """Write a file from which the same texts and labels are read, with no options.

    Its name picks JSON Lines, CSV or tab-separated lines. Other columns follow the text.
    """
    labelled = any(document.label for document in documents)
    others = {n for d in documents for n, v in d.columns if as_text(v).strip() not in own_cells(d)}
    rows = [document_cells(document, labelled, others) for document in documents]
    suffix = plain_suffix(path)
    with write_text(path, "utf-8-sig" if suffix == ".csv" else "utf-8") as file:
        if SUFFIXES.get(suffix) == "jsonl":
            for cells in rows:
                record = zip(unique(n for n, _ in cells), (v for _, v in cells), strict=True)
                print(json.dumps(dict(record), ensure_ascii=False), file=file)
        elif suffix != ".csv" and not others and (lines := plain_lines(suffix, documents)):
            file.writelines(line + "\n" for line in lines)
        else:
            check_table(suffix, documents)
            places: dict[tuple[str, int], int] = {}
            table = [arrange(cells, places) for cells in rows]
            # Quotes keep a text's leading spaces.
            delimiter = "," if suffix == ".csv" else "\t"
            writer = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL)
            writer.writerow(unique(name for name, _ in places))
            writer.writerows(row + [""] * (len(places) - len(row)) for row in table)


def own_cells(document: Document) -> tuple[str, str]:
    return document.label or "", document.text.strip()


def document_cells(document: Document, labelled: bool, others: set[str]) -> Cells:
    """The label, the text and the other columns, renamed if a reader would take them for either."""
    cells: list[tuple[str, object]] = [("label", document.label)] if labelled else []
    cells.append(("text", document.text))
    for name, value in document.columns:
        if name in others:
            cells.append((f"original_{name}" if fold(name) in TAKEN else name, value))
    return cells


def check_table(suffix: str, documents: Sequence[Document]) -> None:
    """Refuse what a table would not give back: CRLF in a text, or a row that looks blank."""
    for text, label, source, _ in documents:
        if re.search("\r\n|\n\ufeff", text) or not (label or text.strip()):
            raise UserError(f"{source}: only a .jsonl file can keep this text as it is")
        if not label and suffix not in SUFFIXES:
            raise UserError(f"{source}: these texts need a table; name a .csv or .jsonl file")


def plain_lines(suffix: str, documents: Sequence[Document]) -> list[str] | None:
    """One line a document, with no header or quotes, unless that would be read in another way."""
    labelled = any(document.label for document in documents)
    lines = [f"{d.label or ''}\t{d.text}" if labelled else d.text for d in documents]
    if any("\n" in line or "\r" in line or line.startswith("\ufeff") for line in lines):
        return None
    if labelled and not documents[0].text.strip():  # it would look like a title
        return None
    head = take_head(iter(lines))
    found = {judge(suffix, head, ReadOptions(), need).format for need in {False, labelled}}
    return lines if found == {"label-text" if labelled else "lines"} else None
