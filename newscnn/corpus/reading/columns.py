"""Tables: finding the header, choosing the text and label columns, and reading CSV and TSV."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from newscnn.corpus.reading.lines import MAX_DOCUMENT, Document, ReadOptions, excerpt, log
from newscnn.errors import UserError

# Usual column names, the most telling first.
LABELS = """label class category topic section target labels classname classindex classid labelid
    labelname categoryname categoryid topicidx sentiment tag 标签 類別 类别 分类 分類 ラベル
    カテゴリ カテゴリー 라벨 레이블 분류 카테고리""".split()  # noqa: SIM905
BODIES = """text content body article document sentence tweet tweettext message review description
    shortdescription abstract summary 文本 正文 内容 內容 本文 テキスト 記事 텍스트 본문 내용
    기사""".split()  # noqa: SIM905
TITLES = ["title", "headline", "标题", "標題", "タイトル", "見出し", "제목"]
OTHERS = ["id", "index", "date", "url"]
KNOWN = {*LABELS, *BODIES, *TITLES, *OTHERS}


class Layout(NamedTuple):
    format: str
    delimiter: str = "\t"
    header: int = 0  # the header's line, or 0 if there is none


def fold(name: str) -> str:
    """A column name without case, width, spaces or underscores."""
    return re.sub(r"[\s_\-\u200b]", "", unicodedata.normalize("NFKC", name).casefold())


def variety(values: Iterable[str]) -> int:
    """The bytes of a column's distinct values: few for labels, which are short and repeat."""
    return sum(len(value.encode(errors="replace")) for value in {v.strip() for v in values})


def sample_rows(head: Sequence[str], delimiter: str) -> list[list[str]]:
    """The rows in a file's first lines, read leniently: the last may be cut off."""
    csv.field_size_limit(MAX_DOCUMENT)
    lines = (line.replace("\r", " ")[:1_000_000] for line in head)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")
    return [row for row in rows if any(map(str.strip, row))]


def find_header(head: Sequence[str], delimiter: str, options: ReadOptions, eager: bool) -> int:
    """The line of the header, or 0. If `eager`, one usual name in the first row is enough."""
    given = (*options.text_columns, options.label_column)
    asked = {fold(column) for column in given if column and not column.isdecimal()}
    rows = [(n, row) for n, line in enumerate(head, 1) for row in sample_rows([line], delimiter)]
    for above, (number, row) in enumerate(rows[:10]):
        names = [fold(cell) for cell in row if cell.strip()] if max(map(len, row)) <= 100 else []
        known = KNOWN.intersection(names)
        if asked and asked <= set(names) or len(known) > 1:
            return number
        if known and eager and (above == 0 or len(rows[above - 1][1]) < len(names)):
            # A class may be called "review" too, but then it comes again in the same column.
            places = [i for i, cell in enumerate(row) if fold(cell) in known]
            below = (other for _, other in rows[above + 1 :] if other != row)
            if not any(other[i : i + 1] == [row[i]] for other in below for i in places):
                return number
    return 0


def choose_columns(
    name: str, names: Sequence[str], options: ReadOptions, labelled: bool
) -> tuple[list[int], int | None]:
    """The places of the text columns and of the label's, from the options or the usual names."""
    folded = [fold(column) for column in names]
    found = ", ".join(map(excerpt, names[:30]))

    def place(column: str) -> int:
        if column in names:
            return names.index(column)
        if fold(column) in folded:
            return folded.index(fold(column))
        if column.isdecimal() and 1 <= int(column) <= len(names):
            return int(column) - 1
        raise UserError(f"{name}: there is no column {column!r}; the columns are {found}")

    def usual(choices: list[str], taken: Sequence[int | None]) -> list[int]:
        return [i for c in choices for i, f in enumerate(folded) if f == c and i not in taken]

    texts = [place(column) for column in options.text_columns]
    labels = [place(options.label_column)] if options.label_column else usual(LABELS, texts)
    if not labels and texts and len(names) == 2 and names[0].isdecimal():
        labels = [i for i in (0, 1) if i not in texts]
    label = labels[0] if labels else None
    others = [i for i in range(len(names)) if i != label]
    texts = texts or usual(TITLES, [label])[:1] + usual(BODIES, [label])[:1]
    if not texts and (len(others) != 1 or folded[others[0]] in OTHERS):
        raise UserError(f"{name}: choose the text with --text-column; the columns are {found}")
    if label is None and labelled and len(names) > 1:
        raise UserError(f"{name}: choose the label with --label-column; the columns are {found}")
    if label in texts:
        raise UserError(f"{name}: --text-column and --label-column name the same column")
    if labelled and len(labels) > 1:
        rivals = " and ".join(repr(names[i]) for i in labels)
        log.warning(f"{name}: {rivals} could be the label; took the first (see --label-column)")
    texts = texts or others
    if len(texts) < len(others) or len(texts) > 1:
        used = " and ".join(repr(names[i]) for i in texts)
        log.info(f"{name}: the text is {used}, of the columns {found} (see --text-column)")
    return texts, label


def read_rows(name: str, lines: Iterable[str], layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row from the header on, with the line where it starts."""
    number = max(layout.header, 1)
    if layout.format == "plain-tsv":
        yield from enumerate((line.split("\t") for line in lines), number)
        return
    raw: list[str] = []  # the lines of the row being read

    def feed() -> Iterator[str]:
        for line in lines:
            raw.append(line)
            yield line + "\n"

    csv.field_size_limit(MAX_DOCUMENT)
    tabs = layout.delimiter == "\t"
    rows = csv.reader(feed(), delimiter=layout.delimiter, strict=True, skipinitialspace=not tabs)
    hint = "if quotes are ordinary text here, add --format " + ("plain-tsv" if tabs else "lines")
    while True:
        try:
            row = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            if not tabs or len(raw) > 1:
                raise UserError(f"{name}:{number}: a broken quote ({error}); {hint}") from None
            row = raw[0].split("\t")  # such as: "No," he said. Most TSV files quote nothing.
        if tabs and len(raw) > 1 and all(line.count("\t") == len(row) - 1 > 0 for line in raw):
            log.warning(f"{name}:{number}: quotes join {len(raw)} lines into one row; {hint}")
        yield number, row
        number += len(raw)
        raw.clear()


def read_table(
    name: str, lines: Iterator[str], layout: Layout, options: ReadOptions, labelled: bool
) -> Iterator[Document]:
    for number, line in enumerate(islice(lines, max(layout.header - 1, 0)), 1):
        if line.strip(" \t,;"):
            log.warning(f"{name}:{number}: passed over {excerpt(line)}, above the header")
    names: list[str] = []
    for number, row in read_rows(name, lines, layout):
        if not any(map(str.strip, row)):
            continue
        if not names:
            header = row if layout.header else None
            names = [c.strip() for c in header] if header else [str(i + 1) for i in range(len(row))]
            while not row[len(names) - 1].strip() and len(names) > 2:
                names.pop()  # a delimiter at the end of each line
            texts, label = choose_columns(name, names, options, labelled)
            needed = max(*texts, label or 0) + 1
            if header:
                continue
        if row == header and len(header) > 1:
            log.info(f"{name}:{number}: passed over a repeat of the header")
            continue
        if len(row) < needed or any(map(str.strip, row[len(names) :])):
            raise UserError(
                f"{name}:{number}: expected {len(names)} cells but found {len(row)}; a text that "
                f"holds {layout.delimiter!r} needs quotes (or choose another --format)"
            )
        row += [""] * (len(names) - len(row))
        yield Document(
            " ".join(row[i] for i in texts if row[i]),
            None if label is None else row[label],
            f"{name}:{number}",
            tuple(zip(names, row, strict=False)),
        )
