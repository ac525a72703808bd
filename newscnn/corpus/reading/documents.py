"""What every reader shares: its options, its result, and the wording of its messages."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from newscnn.errors import UserError
from newscnn.storage.files import StrPath

MAX_DOCUMENT = 20_000_000  # characters
HEAD_ROWS, HEAD_CHARACTERS = 1000, 300_000  # the most that a layout is judged from

SUFFIXES = {
    **{".csv": "csv", ".tsv": "tsv", ".parquet": "parquet"},
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
}

Row = tuple[int, Sequence[Any]]  # its line in the file, and its cells


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Columns are given by name, or by number from 1. None is "judge it"."""

    encoding: str = "utf-8"
    encoding_errors: str = "strict"
    text_columns: tuple[str, ...] = ()
    label_column: str | tuple[str, ...] | None = None  # several hold a 0 or 1 for a class each
    label_names: StrPath | None = None  # "" leaves class numbers as they are
    format: str | None = None
    delimiter: str | None = None
    quote: str | None = None  # "" if quotes are ordinary text
    header: bool | None = None
    sheet: str | None = None
    label_separator: str | None = None  # "" if a label may hold any mark
    list_encoding: str = "utf-8"  # of class names and word lists

    @property
    def label_columns(self) -> tuple[str, ...]:
        return (
            (self.label_column,) if isinstance(self.label_column, str) else self.label_column or ()
        )


class Document(NamedTuple):
    text: str
    label: str | tuple[str, ...] | None  # a tuple if it has several, or is known to have none
    source: str  # "file:line", a file or an address
    columns: tuple[tuple[str, Any], ...] = ()  # the original (name, value) cells, in order

    @property
    def labels(self) -> tuple[str, ...]:
        return (self.label,) if isinstance(self.label, str) else self.label or ()

    def with_labels(self, labels: list[str] | None) -> Document:
        label = None if labels is None else labels[0] if len(labels) == 1 else tuple(labels)
        return Document(self.text, label, self.source, self.columns)


def as_text(cell: Any) -> str:
    """A cell of any source, as a text file would hold it."""
    if isinstance(cell, list | dict | bool):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None or cell != cell else str(cell)  # NaN differs from itself


def take_head(items: Iterator[Any]) -> list[Any]:
    """The first lines or rows, from which the layout is judged: fewer if they are long."""
    head, size = [], 0
    for item in items:
        head.append(item)
        size += len(str(item))
        if len(head) == HEAD_ROWS or size > HEAD_CHARACTERS and len(head) >= 30:
            break
    return head


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")


def listed(cells: Iterable[str]) -> str:
    return ", ".join(f"{n} {excerpt(cell)}" for n, cell in zip(range(1, 31), cells, strict=False))


def too_long(source: str) -> UserError:
    return UserError(f"{source}: longer than the limit of {MAX_DOCUMENT:,} characters a document")
