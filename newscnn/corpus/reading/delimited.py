"""Judging a file's layout from its first lines, and reading those with one document a line."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from statistics import median
from typing import Any

from newscnn.corpus.reading.lines import Document, ReadOptions, excerpt, log
from newscnn.corpus.reading.tables import (
    Layout,
    choose_columns,
    find_header,
    read_table,
    sample_rows,
    variety,
)
from newscnn.errors import UserError

SUFFIXES = {".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}
FASTTEXT = re.compile(r"__label__(?<!\S__label__)(\S*)")
JSON_OBJECT = re.compile(r'\s*\{\s*".*":.*\}\s*')
QUOTED_CELLS = re.compile(r'"[^"\t]*"\t".*"')


def label_side(first: Sequence[str], last: Sequence[str]) -> str | None:
    """Which end of the rows holds labels: "label-text", "text-label", or None if unclear."""
    left, right = variety(first), variety(last)
    if 0 < 2 * right < left and sum(map(bool, last)) * 2 >= len(last):
        side, labels = "text-label", last
    elif left <= right or sum(map(bool, last)) * 2 < len(last):
        side, labels = "label-text", first
    else:
        return None
    # Values that never repeat are ids or titles, unless there are too few rows to tell.
    if len(set(labels)) == len(labels) and (len(labels) >= 30 or median(map(len, labels)) > 30):
        return None
    return side


def even_share(rows: list[list[str]]) -> float:
    """The share of rows that have the commonest number of cells, if that is two or more."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values()) / len(rows) if widths else 0.0


def judge(suffix: str, head: Sequence[str], options: ReadOptions, labelled: bool) -> Layout:
    """The layout of a file that starts with `head`. Its format is "unclear" if nothing fits."""
    if options.format not in (None, "csv", "tsv", "plain-tsv"):
        return Layout(str(options.format))
    kind = options.format or SUFFIXES.get(suffix)
    filled = [line for line in head if line.strip()]
    if kind == "jsonl" or not kind and filled and JSON_OBJECT.fullmatch(filled[0][:1000] + "}"):
        return Layout("jsonl")
    tabbed = [line for line in filled if "\t" in line]
    has_tabs = len(tabbed) * 2 > len(filled)
    by_column = bool(options.text_columns or options.label_column)

    # Prose has commas too, so only a name, an option or a need for labels makes it a table.
    table = bool(kind or labelled or by_column)
    delimiters = "\t" if options.format in ("tsv", "plain-tsv") else "\t;,|"
    evenness = {d: even_share(sample_rows(head[:100], d)) for d in delimiters}
    best = max(delimiters, key=evenness.__getitem__)
    if evenness[best] <= 0.5:  # a single column
        best = "," if kind == "csv" else "\t"
    for delimiter in best + delimiters:
        eager = delimiter == best and (table or has_tabs)
        if header := find_header(head if table else head[:1], delimiter, options, eager):
            return Layout("plain-tsv" if kind == "plain-tsv" else "csv", delimiter, header)

    if by_column:
        return Layout("plain-tsv" if best == "\t" else "csv", best)
    if kind != "csv" and sum("__label__" in line for line in filled) * 2 >= len(filled) > 0:
        return Layout("fasttext")
    if best != "\t" and (kind == "csv" or labelled and evenness[best] > 0.8 and not has_tabs):
        return Layout("csv", best)
    if has_tabs and all(QUOTED_CELLS.fullmatch(line) for line in tabbed):
        return Layout("csv")
    if not has_tabs or all(line[0] == "\t" for line in tabbed):  # indented, not labelled
        return Layout("label-text" if labelled else "lines")
    first = [line.partition("\t")[0].strip() for line in tabbed]
    last = [line.rstrip("\t").partition("\t")[2].rpartition("\t")[2].strip() for line in tabbed]
    return Layout(label_side(first, last) or "unclear")


def check_first_row(name: str, rows: Sequence[Sequence[str]], labelled: bool) -> None:
    """A title, or a header with unusual names, looks like a short text in a class of its own."""
    labels, texts = [row[0].strip() for row in rows], [row[1].strip() for row in rows]
    alone = labels.count(labels[0]) == 1 and len(set(labels)) < len(labels)
    if labels[0] and alone and len(texts[0]) < min(20, median(map(len, texts)) / 2):
        if labelled and not texts[0]:
            raise UserError(f"{name}:1: {excerpt(labels[0])} looks like a title; remove that row")
        log.warning(
            f"{name}: the first row ({excerpt(labels[0])}, {excerpt(texts[0])}) was read as a "
            "document; if it is a header, name its columns with --label-column and --text-column"
        )


def guess_label_column(name: str, rows: list[list[str]], labelled: bool) -> str | None:
    """In a CSV file with no header and two columns. With more, the user has to choose."""
    pairs = [row[:2] for row in rows if len(row) > 1]
    if not pairs or len(rows[0]) == 1 or any(map(str.strip, rows[0][2:])):
        return None
    side = label_side([pair[0] for pair in pairs], [pair[1] for pair in pairs])
    if side is None:
        return None
    check_first_row(name, [p if side == "label-text" else p[::-1] for p in pairs], labelled)
    return "1" if side == "label-text" else "2"


def split_line(format: str, line: str, source: str) -> Document:
    """A line of plain text, label<TAB>text, text<TAB>label or fastText."""
    if format == "label-text" and "\t" in line:
        label, _, text = line.partition("\t")
    elif format == "text-label" and "\t" in line:
        text, _, label = (line.rstrip("\t") if "\t" in line.rstrip("\t") else line).rpartition("\t")
        return Document(text, label, source, (("text", text), ("label", label)))
    elif format == "fasttext" and (labels := FASTTEXT.findall(line)):
        if len(set(labels)) > 1:
            raise UserError(f"{source}: several labels ({', '.join(labels)}); a document takes one")
        label, text = labels[0], FASTTEXT.sub("", line).strip()
    else:
        return Document(line, None, source, (("text", line),))
    return Document(text, label, source, (("label", label), ("text", text)))


def json_records(name: str, lines: Iterable[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = json.loads(line, strict=False)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise UserError(f"{name}:{number}: JSON Lines needs one whole object on each line")
            yield f"{name}:{number}", record


def json_cell(value: Any, source: str) -> str:
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if isinstance(value, list | dict):
        raise UserError(f"{source}: expected one text or label, not {excerpt(str(value))}")
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def read_json(
    name: str, head: list[str], rest: Iterator[str], options: ReadOptions, labelled: bool
) -> Iterator[Document]:
    keys = list({key: None for _, record in json_records(name, head) for key in record})
    texts: list[int] = []
    for source, record in json_records(name, chain(head, rest)):
        if not texts:
            keys = keys or list(record)
            texts, place = choose_columns(name, keys, options, labelled)
        if not any(keys[i] in record for i in texts):
            raise UserError(f"{source}: there is no {keys[texts[-1]]!r} on this line")
        text = " ".join(filter(None, (json_cell(record.get(keys[i]), source) for i in texts)))
        label = None if place is None else json_cell(record.get(keys[place]), source)
        yield Document(text, label, source, tuple(record.items()))


def read_layout(
    name: str, suffix: str, head: list[str], rest: Iterator[str], options: ReadOptions,
    labelled: bool,
) -> Iterator[Document]:  # fmt: skip
    """The documents of a file whose first lines, `head`, are followed by `rest`."""
    layout = judge(suffix, head, options, labelled)
    format, lines = layout.format, chain(head, rest)
    if format == "jsonl":
        return read_json(name, head, rest, options, labelled)
    if format in ("csv", "plain-tsv"):
        if not (layout.header or options.text_columns or options.label_column):
            column = guess_label_column(name, sample_rows(head, layout.delimiter), labelled)
            options = replace(options, label_column=column)
        return read_table(name, lines, layout, options, labelled)
    if options.text_columns or options.label_column:
        raise UserError(f"{name}: --format {format} has no columns to choose from")
    if format == "unclear":
        row = next(line for line in head if "\t" in line).split("\t")
        doubt = (
            f"{name}: no column is clearly the label in {', '.join(map(excerpt, row[:5]))}. Say "
            "which with --format label-text or text-label, or --label-column and --text-column"
        )
        if labelled:
            raise UserError(doubt)
        log.warning(f"{doubt}. Each whole line was taken as text")
        format = "lines"
    elif format in ("label-text", "text-label") and not options.format:
        sample = [split_line(format, line, name) for line in head if "\t" in line and line.strip()]
        if sample:
            check_first_row(name, [(d.label or "", d.text) for d in sample], labelled)
        if sample and all("\t" in d.text.strip() for d in sample):
            log.warning(f"{name}: all columns but the label were taken as text (see --text-column)")
        if not labelled:
            log.info(f"{name}: read as {format}; --format lines would keep each line whole")
    # Whoever writes to stdin may wait for an answer to every line.
    blanks = not labelled and (format == "lines" or name == "stdin")
    return (
        split_line(format, line, f"{name}:{number}")
        for number, line in enumerate(lines, 1)
        if blanks or line and not line.isspace()
    )
