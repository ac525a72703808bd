"""The one reader behind every command: a path in, a stream of documents out.

A source gives rows of cells, `columns.py` picks the label and the text, and `corpus/labels.py`
spells the labels. docs/formats.md describes the formats and the rule.
"""

import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

from newscnn.corpus.labels import Names, spelled
from newscnn.corpus.reading import records
from newscnn.corpus.reading.columns import judge
from newscnn.corpus.reading.corrections import corrected
from newscnn.corpus.reading.documents import SUFFIXES, Document, ReadOptions, take_head
from newscnn.corpus.reading.folders import read_folder
from newscnn.corpus.reading.lines import head_before_pause, read_lines
from newscnn.corpus.reading.lists import with_class_names
from newscnn.corpus.reading.pages import PAGES, is_address, read_page
from newscnn.corpus.reading.tables import read_table, read_text
from newscnn.corpus.reading.workbooks import workbook_rows
from newscnn.errors import UserError, check_choice
from newscnn.storage.files import StrPath, display_name, open_input, plain_suffix

__all__ = ["FORMATS", "Document", "ReadOptions", "read_labelled", "read_texts"]

FORMATS = (
    *("lines", "label-text", "text-label", "fasttext", "csv", "tsv", "plain-tsv"),
    *("jsonl", "workbook", "parquet", "html", "folders"),
)
DEFAULTS = ReadOptions()
MAGIC = {b"PK\3\4": "workbook", b"\xd0\xcf\x11\xe0": "workbook", b"PAR1": "parquet"}
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:')
WRITTEN_LIST = re.compile(r"""\[\s*((['"].*['"]|[\d, ]*))\s*\]""")  # as pandas writes a list


def read_labelled(path: StrPath, options: ReadOptions = DEFAULTS) -> Iterator[Document]:
    """The documents of a labelled file or folder. A blank label cell gives the label None."""
    return (document for _, document in read_sheet(path, options))


def read_sheet(
    path: StrPath, options: ReadOptions, labelled: bool = True
) -> Iterator[tuple[Document, Document]]:
    """Each document with the label of its label column, and with any correction in `final`."""
    names, empty = Names(), True
    for given in _read(path, options, labelled):
        document, empty = corrected(given, options.label_separator), False
        for label in () if document.label in names.sources else document.labels:
            names.add(label, document.source)
        yield given, document
    if empty or labelled and not names.sources:
        raise UserError(
            f"{display_name(path)}: there are no {'documents' if empty else 'labels'} in it"
        )
    if options.label_separator is None and (joined := names.joined()):
        label, mark = joined
        raise UserError(
            f"{names.sources[label]}: {label!r} looks like several labels in one. If it is, add "
            f"--label-separator '{mark}'; if it is one, --label-separator none; and if the text "
            f"starts after the '{mark}', --delimiter '{mark}' --quote none"
        )


def read_texts(path: StrPath, options: ReadOptions = DEFAULTS) -> Iterator[Document]:
    """The documents of a file, folder, page or stdin ("-"), with their labels if they have any."""
    return _read(path, options, labelled=False)


def _read(path: StrPath, options: ReadOptions, labelled: bool) -> Iterator[Document]:
    check_choice("--format", options.format or "lines", FORMATS)
    if path == "":
        raise UserError("the name of the input is empty")
    documents = _spelled(_documents(path, options, labelled), options.label_separator, labelled)
    return with_class_names(documents, path, options)


def _spelled(
    documents: Iterator[Document], separator: str | None, labelled: bool
) -> Iterator[Document]:
    plain: set[Any] = {None}  # cells that are a label just as they stand
    for document in documents:
        if not isinstance(cell := document.label, str | None) or cell not in plain:
            document = document.with_labels(_labels_in(document, separator, labelled))
            plain.add(cell if document.label == cell and len(plain) < 10_000 else None)
        yield document


def _labels_in(document: Document, separator: str | None, labelled: bool) -> list[str] | None:
    """The labels in a cell: one, a list, fastText's marks, or names between separators."""
    cell: Any = document.label
    if isinstance(cell, str):
        if cell.startswith("__label__"):
            cell = [label.rstrip(",") for label in cell.split("__label__")]
        elif written := WRITTEN_LIST.fullmatch(cell):
            cell = ["".join(g) for g in re.findall(r"""'([^']*)'|"([^"]*)"|(\d+)""", written[1])]
    items = cell if isinstance(cell, list) else [cell]
    if labelled and any(isinstance(item, list | dict) for item in items):
        raise UserError(
            f"{document.source}: expected a label or a list of labels, not {cell!r:.40}"
        )
    if separator:
        items = [part for item in items for part in (spelled(item) or "").split(separator)]
    labels = list(dict.fromkeys(filter(None, map(spelled, items))))
    return labels if labels or cell == [] else None


def _documents(path: StrPath, options: ReadOptions, labelled: bool) -> Iterator[Document]:
    name = display_name(path)
    if path != "-" and not is_address(path) and os.path.isdir(path):
        yield from read_folder(Path(path), options, labelled)
    elif (
        is_address(path)
        or options.format == "html"
        or plain_suffix(path) in PAGES
        and not options.format
    ):
        if labelled:
            raise UserError(f"{name}: a page has no label; save pages in a folder for each class")
        text = read_page(path, options)
        yield Document(text, None, name, (("page", name), ("text", text)))
    elif options.format == "folders":
        raise UserError(f"{name}: --format folders needs a folder")
    else:
        with open_input(path) as (file, suffix):
            yield from _in_file(
                name, file, options.format or SUFFIXES.get(suffix, ""), options, labelled
            )


def _in_file(
    name: str, file: IO[bytes], kind: str, options: ReadOptions, labelled: bool
) -> Iterator[Document]:
    kind = MAGIC.get(file.peek(4)[:4], kind)  # type: ignore[attr-defined]
    if kind == "workbook":
        sheet = workbook_rows(name, file, options.sheet)
        columns = judge(name, top := take_head(sheet), options, labelled)
        return read_table(name, enumerate(chain(top, sheet), 1), columns)
    if kind == "parquet":
        rows = records.parquet(name, file)
        return records.read_records(name, take_head(rows), rows, options, labelled)

    lines = read_lines(name, file, options.encoding, options.encoding_errors)
    live = name == "stdin" and not labelled  # its texts are answered as they come
    head, lines = head_before_pause(lines) if live else (take_head(lines), lines)
    start = "".join(line[:1000] for line in head[:10]).lstrip()
    if kind != "jsonl" and (kind or not JSON_START.match(start)):
        return read_text(name, kind, head, lines, options, labelled)
    if start.startswith("["):
        rows = records.json_array(name, chain(head, lines))
        return records.read_records(name, take_head(rows), rows, options, labelled)
    first = list(records.json_lines(name, enumerate(head, 1)))
    rest = records.json_lines(name, enumerate(lines, len(head) + 1))
    return records.read_records(name, first, rest, options, labelled)
