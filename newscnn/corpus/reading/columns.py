"""The one rule that finds a table's header, its label and its text, for every source and command.

1. The header is a row that holds the names asked for, or usual names.
2. The label and the text are the columns asked for, or those with the usual names.
3. Failing names, the label is the one column whose values are short and repeat, and the text is
   the prose beside it.

Whatever that leaves in doubt is refused, with the first row's cells and the options that settle it.
"""

import re
from collections.abc import Iterable, Sequence
from statistics import median, multimode
from typing import Any, NamedTuple

from newscnn.corpus.labels import folded
from newscnn.corpus.reading.documents import ReadOptions, as_text, listed
from newscnn.errors import UserError

# Usual column names, the most telling first.
LABELS = """label class category topic section target labels classname classindex classid labelid
    labelname categoryname categoryid topicidx sentiment tag tags categories topics 标签 類別 类别
    分类 分類 ラベル カテゴリ カテゴリー 라벨 레이블 분류 카테고리""".split()  # noqa: SIM905
BODIES = """text content body article document sentence tweet tweettext message review description
    shortdescription abstract summary 文本 正文 内容 內容 本文 テキスト 記事 텍스트 본문 내용
    기사""".split()  # noqa: SIM905
TITLES = ["title", "headline", "标题", "標題", "タイトル", "見出し", "제목"]
ADDED = ["final", "suggested", "probability", "review", "reason"]  # by `newscnn label`
OTHERS = ["id", "index", "date", "url"]
KNOWN = {*LABELS, *BODIES, *TITLES, *OTHERS}

Sample = Sequence[Sequence[str]]  # the first rows that are not blank, with their cells stripped


class Doubt(UserError):
    """The rule does not decide."""


class Columns(NamedTuple):
    names: list[str]
    texts: list[int]
    labels: list[int]
    header: int = 0  # the rows up to and including it


def fold(name: str) -> str:
    """A column name without case, width, spaces or underscores."""
    return re.sub(r"[\s_\-\u200b]", "", folded(name))


def added_columns(names: Sequence[str]) -> dict[str, int]:
    """The places of the columns that `newscnn label` has added, if it has."""
    own, places = [fold(name) for name in names], {}
    for name in ADDED:
        column, copy = name, 1
        while column in own:  # where the user had a review already, ours is review_2
            places[name], copy = own.index(column), copy + 1
            column = f"{name}{copy}"
    return places if {"final", "suggested"} <= places.keys() else {}


def stripped(rows: Iterable[Sequence[Any]]) -> list[list[str]]:
    return list(filter(any, ([as_text(cell).strip() for cell in row] for row in rows)))


def judge(
    name: str, head: Sequence[Sequence[Any]], options: ReadOptions, labelled: bool
) -> Columns:
    """The columns of a table that starts with these rows."""
    if not (rows := stripped(head)):
        return Columns(["text"], [0], [])
    width = max(2, *(i for row in rows for i, cell in enumerate(row, 1) if cell))
    rows = [row[:width] for row in rows]  # a delimiter may end each line
    if (place := find_header(rows, options)) is None:
        return choose(name, None, rows, options, labelled)
    header = [number for number, row in enumerate(head, 1) if stripped([row])][place]
    return choose(name, rows[place], rows[place + 1 :], options, labelled)._replace(header=header)


def find_header(rows: Sample, options: ReadOptions) -> int | None:
    """Which of the rows is the header. Any above it are a title, which has fewer cells."""
    asked = {fold(c) for c in (*options.text_columns, *options.label_columns) if not c.isdecimal()}
    sizes = [sum(map(bool, row)) for row in rows]
    for n, row in enumerate(rows[:10] if options.header is not False else []):
        names = [fold(cell[:100]) for cell in row]
        known = [i for i, name in enumerate(names) if name in KNOWN]
        if asked and asked <= set(names) or len(known) > 1:
            return n
        # One name may be a class, such as "review". Then a text is beside it, or it comes again.
        if known and sizes[n] > max(sizes[:n], default=0) and max(c.count(" ") for c in row) < 4:
            cell = slice(known[0], known[0] + 1)
            if all(other[cell] != row[cell] or other == row for other in rows[n + 1 :]):
                return n
    wide = (n for n, size in enumerate(sizes) if 2 * size > median(sizes))
    return next(wide, None) if options.header else None


def choose(
    name: str, header: Sequence[str] | None, rows: Sample, options: ReadOptions, labelled: bool
) -> Columns:
    """`rows` are those below the header. Only labelled data needs its label beyond doubt."""
    widths = [len(row) for row in rows if len(row) > 1]
    width = len(header) if header else min(multimode(widths)) if 2 * len(widths) >= len(rows) else 1
    values = [[row[i] for row in rows if i < len(row) and row[i]] for i in range(width)]
    names = [fold(cell) for cell in header] if header else [""] * width
    for i in added_columns(names).values():
        names[i] = "id"  # neither label nor text

    def doubt(problem: str, advice: str) -> Doubt:
        return Doubt(f"{name}: {problem}. The first row is {listed(header or rows[0])}. {advice}")

    def place(column: str) -> int:
        if header and fold(column) in (own := [fold(cell) for cell in header]):
            return header.index(column) if column in header else own.index(fold(column))
        if column.isdecimal() and 1 <= int(column) <= width:
            return int(column) - 1
        raise doubt(f"there is no column {column!r}", "Give one of these names or numbers")

    def usual(choices: list[str], taken: list[int]) -> list[int]:
        return [i for c in choices for i, own in enumerate(names) if own == c and i not in taken]

    texts, labels = list(map(place, options.text_columns)), list(map(place, options.label_columns))
    if set(texts) & set(labels):
        raise UserError(f"{name}: --text-column and --label-column name the same column")
    if labelled and not labels and len(usual(LABELS, texts)) > 1:
        raise doubt("more than one column could be the label", "Choose with --label-column")
    labels = labels or usual(LABELS, texts)[:1]
    bodies = usual(BODIES, labels)[:1]
    texts = texts or usual(TITLES, labels)[:1] + bodies

    rest = [i for i in range(width) if i not in texts + labels and names[i] not in OTHERS]
    if not labels and (width == 2 or width > 2 and not header):
        labels = _label_among(rest, values)
    rest = [i for i in rest if i not in labels]
    prose = [i for i in rest if _is_prose(values[i])]
    if not texts:
        clear = len(prose) == 1 if header else width == 2 or labels and prose == rest
        if not (texts := rest if len(rest) == 1 else prose if clear else []):
            raise doubt("no column is clearly the text", "Give --text-column and --label-column")
    elif not (options.text_columns or bodies) and any(
        _length(values[i]) > _length(values[texts[0]]) for i in prose
    ):
        raise doubt(
            "beside the title is a longer column of text", "Give --text-column for each that counts"
        )
    if labelled and not labels:
        advice = "Give --label-column, and repeat it if each class has a column of 0 and 1"
        raise doubt("no column is clearly the label", advice)
    if not header and options.header is None and _stands_out(rows[0], values, texts[-1], labels):
        advice = "Add --header if it holds names, or --no-header if it is a document"
        raise doubt("its start looks like a header or a title", f"{advice}; a title has to go")

    roles = dict(zip(texts, {1: ["text"], 2: ["title", "text"]}.get(len(texts), []), strict=False))
    roles |= {labels[0]: "label"} if len(labels) == 1 else {}
    return Columns(list(header or (roles.get(i, str(i + 1)) for i in range(width))), texts, labels)


def _label_among(columns: list[int], values: list[list[str]]) -> list[int]:
    """The one column of short values that repeat. A few rows may be too few for words to repeat."""

    def could_be(i: int) -> bool:
        count, distinct = len(values[i]), len(set(values[i]))
        if not _is_prose(values[i]):
            return count < 30 or distinct <= 0.8 * count
        return _length(values[i]) <= 40 and distinct <= (count - 1 if count < 30 else count / 2)

    variety = {i: len("".join(set(values[i])).encode(errors="replace")) for i in columns}
    found = sorted(filter(could_be, columns), key=variety.__getitem__)
    # Of just two columns, one is the text, even if it is short or repeats too.
    pair = len(found) == len(values) == 2 and 2 * variety[found[0]] < variety[found[1]]
    return found[:1] if len(found) == 1 or pair else []


def _stands_out(
    first: Sequence[str], values: list[list[str]], text: int, labels: list[int]
) -> bool:
    """A header of unusual names, or a title, looks like a short text in a class of its own."""
    if len(first) > 1 and list(first) == [str(n) for n in range(len(first))]:  # as pandas has it
        return True
    own = "".join(first[text : text + 1])
    if len(own) >= min(30, _length(values[text]) / 2):
        return False
    if not labels:
        return not _is_prose([own]) and _is_prose(values[text])
    classes, label = values[labels[0]], "".join(first[labels[0] :][:1])
    return classes.count(label) <= 1 and len(set(classes)) < len(classes)


def _is_prose(values: Sequence[str]) -> bool:
    """Whether most have a space, or are long in a script that may have none."""
    return 2 * sum(" " in v or len(v) > 8 and not v.isascii() for v in values) > len(values)


def _length(values: Sequence[str]) -> float:
    return median(map(len, values)) if values else 0
