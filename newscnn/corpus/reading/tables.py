"""From any source's rows of cells to documents, by the columns that `columns.py` chooses."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from newscnn.corpus.reading.columns import Columns, judge
from newscnn.corpus.reading.delimited import fasttext_cells, sample, split_once, split_rows
from newscnn.corpus.reading.documents import Document, ReadOptions, Row, as_text, excerpt
from newscnn.corpus.reading.layout import find_delimiter, find_quote
from newscnn.errors import UserError
from newscnn.progress import log

YES, NO = {"1", "1.0", "true", "yes", "x"}, {"0", "0.0", "false", "no", ""}
FIXED = {
    "lines": Columns(["text"], [0], []),
    "label-text": Columns(["label", "text"], [1], [0]),
    "text-label": Columns(["text", "label"], [0], [1]),
    "fasttext": Columns(["label", "text"], [1], [0]),
}


def read_text(
    name: str, kind: str, head: list[str], rest: Iterator[str], options: ReadOptions, labelled: bool
) -> Iterator[Document]:
    """`kind` is the format that the options or the file's name give, if they do."""
    lines, by_column = chain(head, rest), options.text_columns or options.label_column
    told = bool(by_column or options.delimiter or options.header)
    if not (told or options.format) and "__label__" in next(filter(str.strip, head), ""):
        kind = "fasttext"
    if kind in FIXED:
        if by_column:
            raise UserError(f"{name}: --format {kind} has no columns to choose from")
        columns = FIXED[kind]._replace(header=int(bool(options.header)))
        delimiter, quote = options.delimiter or "\t", ""
    else:
        delimiter = options.delimiter or find_delimiter(head, kind, options, told)
        if not (delimiter or kind or told):
            return read_text(name, "lines", head, rest, options, labelled)
        delimiter = delimiter or ("," if kind == "csv" else "\t")
        quote = find_quote(head, delimiter, options) if options.quote is None else options.quote
        columns = judge(name, sample(head, delimiter, quote), options, labelled)

    if kind not in FIXED and (quote or columns.header or len(columns.names) > 2):
        return read_table(
            name, split_rows(name, lines, delimiter, quote, bool(options.quote)), columns
        )
    rows: Iterable[Row] = split_once(lines, delimiter, columns.labels == [1])
    if kind == "fasttext" or len(columns.names) == 1:
        rows = enumerate(map(fasttext_cells, lines) if columns.labels else zip(lines), 1)
    return read_table(name, _or_bare(name, rows, columns, labelled), columns)


def _or_bare(name: str, rows: Iterable[Row], columns: Columns, labelled: bool) -> Iterator[Row]:
    """A line with no delimiter is a bare text, which labelled data may not hold."""
    for number, cells in rows:
        if len(cells) == 1 and cells[0].strip():
            if labelled:
                raise UserError(
                    f"{name}:{number}: no label for {excerpt(cells[0])}. Expected label<TAB>text, "
                    "a table, JSON, fastText lines or class folders (see --delimiter, --format)"
                )
            cells = [cells[0] * (i == columns.texts[0]) for i in range(len(columns.names))]
        yield number, cells


def read_table(name: str, rows: Iterable[Row], columns: Columns) -> Iterator[Document]:
    """Blank rows are skipped, except in a single column, where each is an empty text."""
    width, needed, header = len(columns.names), max(columns.texts + columns.labels) + 1, None
    names, (text, *more), labels, top = columns
    label = labels[0] if len(labels) == 1 and not more else None  # one of each is the usual case
    for count, (number, cells) in enumerate(rows, 1):
        source, whole = f"{name}:{number}", len(cells) == width and count > top and cells != header
        if whole and label is not None and type(cells[text]) is str and cells[text].strip():
            yield Document(
                cells[text], cells[label], source, tuple(zip(names, cells, strict=False))
            )
            continue
        blank = not any(as_text(cell).strip() for cell in cells)
        if count == top:
            header = cells
        elif count < top or width > 1 and (blank or cells == header):
            if not blank:
                log.warning(
                    f"{source}: passed over {excerpt(as_text(cells[0]))}, a title or header"
                )
        elif len(cells) < needed and not blank or any(as_text(c).strip() for c in cells[width:]):
            raise UserError(
                f"{source}: expected {width} cells but found {len(cells)}. A text that holds "
                "the delimiter needs quotes (see --delimiter, --quote and --format lines)"
            )
        else:
            yield document(source, [*cells, *[""] * width][:width], columns)


def document(source: str, cells: Sequence[Any], columns: Columns) -> Document:
    """Its label is still the cell as it was."""
    names, texts, labels, _ = columns
    if len(texts) > 1 or not isinstance(text := cells[texts[0]], str):
        if any(isinstance(cells[i], list | dict) for i in texts):
            raise UserError(f"{source}: expected a text, not a list or an object")
        text = " ".join(filter(None, (as_text(cells[i]) for i in texts)))
    label = cells[labels[0]] if labels else None
    if len(labels) > 1:
        marks = {names[i]: as_text(cells[i]).strip().lower() for i in labels}
        if odd := set(marks.values()) - YES - NO:
            raise UserError(f"{source}: a column for one class holds 0 or 1, not {min(odd)!r:.40}")
        label = [n for n, mark in marks.items() if mark in YES] if any(marks.values()) else None
    return Document(text, label, source, tuple(zip(names, cells, strict=False)))
