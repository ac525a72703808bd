"""Cutting a text file's lines into rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator

from newscnn.corpus.reading.documents import MAX_DOCUMENT, Row
from newscnn.errors import UserError

FASTTEXT = re.compile(r"__label__(?<!\S__label__)\S*")
STAND_IN = "\ufdd0"  # for a delimiter of several characters; Unicode keeps it for such uses


def _cut(lines: Iterable[str], delimiter: str, quote: str, strict: bool) -> Iterator[list[str]]:
    if not quote:
        return (line.split(delimiter) for line in lines)
    csv.field_size_limit(MAX_DOCUMENT)
    mark = delimiter if len(delimiter) == 1 else STAND_IN
    fed, spaced = (line.replace(delimiter, mark) + "\n" for line in lines), mark not in "\t "
    rows = csv.reader(fed, delimiter=mark, quotechar=quote, strict=strict, skipinitialspace=spaced)
    return rows if mark == delimiter else ([c.replace(mark, delimiter) for c in r] for r in rows)


def sample(head: list[str], delimiter: str, quote: str) -> list[list[str]]:
    """The rows in a file's first lines, read leniently: the last may be cut off."""
    lines = (line[:100_000].replace("\r", " ") for line in head)
    return list(_cut(lines, delimiter, quote, strict=False))


def split_rows(
    name: str, lines: Iterable[str], delimiter: str, quote: str, given: bool
) -> Iterator[Row]:
    """Each row, with the line where it starts. `given` says that the user has named the quote."""
    unsure = delimiter == "\t" and not given  # most TSV files quote nothing
    raw: list[str] = []  # the lines of the row being read

    def feed() -> Iterator[str]:
        for line in lines:
            raw.append(line)
            yield line

    rows, number = _cut(feed(), delimiter, quote, strict=True), 1
    hint = "If quotes are ordinary text here, add --quote none"
    while True:
        try:
            row = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            if not (unsure or given) or len(raw) > 1:
                raise UserError(f"{name}:{number}: a broken quote ({error}). {hint}") from None
            # Quotes that were not doubled: "No," he said
            q, d = re.escape(quote), re.escape(delimiter)
            cell = f"(?:^|{d})(?:{q}(.*?){q}|(.*?))(?={d}|$)"
            row = ["".join(c) for c in re.findall(cell, raw[0])] if given else raw[0].split("\t")
        whole_rows = len(raw) > 1 and all(s.count(delimiter) == len(row) - 1 > 0 for s in raw)
        if unsure and whole_rows and not raw[0].startswith(f'"{row[0]}"'):
            problem = f"quotes join {len(raw)} lines into one row"
            raise UserError(f"{name}:{number}: {problem}. {hint}; if not, --quote '\"'")
        yield number, row
        number += len(raw)
        raw.clear()


def split_once(lines: Iterable[str], delimiter: str, label_last: bool) -> Iterator[Row]:
    """Beside the label only, so that a text may hold the delimiter too."""
    for number, line in enumerate(lines, 1):
        if label_last and delimiter in line.rstrip("\t"):
            yield number, line.rstrip("\t").rsplit(delimiter, 1)
        else:
            yield number, line.split(delimiter, 1)


def fasttext_cells(line: str) -> list[str]:
    """The labels, which may stand anywhere, and the text."""
    labels = "".join(FASTTEXT.findall(line))
    return [labels, FASTTEXT.sub("", line).strip()] if labels else [line]
