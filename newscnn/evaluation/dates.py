"""A sheet's date column, cut into periods for a figure."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from email.utils import parsedate_to_datetime

from newscnn.corpus.reading.columns import fold
from newscnn.corpus.reading.documents import Document, as_text
from newscnn.errors import UserError
from newscnn.progress import log

NAMES = """date published publishedat publishdate pubdate created createdat datetime timestamp time
    day 日期 时间 時間 发布时间 发布日期 日付 日時 公開日 날짜 일자 일시 작성일""".split()  # noqa: SIM905
YEAR_FIRST = re.compile(r"(\d{4})\D{1,2}(\d\d?)(?:\D{1,2}(\d\d?))?|(\d{4})(\d\d)(\d\d)(?!\d)")
YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")


def dates_of(documents: Sequence[Document], column: str | None) -> list[date | None] | None:
    """The start of each document's period. None if no column is asked for, and none has dates."""
    names = [fold(name) for name, _ in documents[0].columns] if documents else []
    if column and column.isdecimal() and 1 <= int(column) <= len(names):
        column = names[int(column) - 1]
    if column and fold(column) not in names:
        raise UserError(f"there is no date column {column!r}; the columns are {', '.join(names)}")
    if not (name := fold(column) if column else next((n for n in NAMES if n in names), None)):
        return None
    rows = ({fold(key): value for key, value in document.columns} for document in documents)
    try:
        return periods(parse([as_text(row.get(name)).strip() for row in rows]))
    except UserError as error:
        if column:
            raise UserError(f"the column {column}: {error}") from None
        log.warning(f"the report does not use the column {name}: {error}")
        return None


def parse(cells: list[str]) -> list[date | None]:
    """Whether the day or the month comes first is judged from the whole column."""
    pairs = [(int(m[1]), int(m[2])) for m in map(YEAR_LAST.match, cells) if m]
    day_first, month_first = (any(pair[n] > 12 for pair in pairs) for n in (0, 1))
    if day_first == month_first and any(first != second for first, second in pairs):
        raise UserError("the day and the month cannot be told apart; write dates as 2024-03-01")

    def one(cell: str) -> date | None:
        with suppress(ValueError, OverflowError):
            if found := YEAR_FIRST.match(cell):
                year, month, day, *_ = *map(int, filter(None, found.groups())), 1
                return date(year, month, day)
            if found := YEAR_LAST.match(cell):
                day, month = map(int, found.group(1, 2) if day_first else found.group(2, 1))
                return date(int(found[3]), month, day)
            return parsedate_to_datetime(cell).date()  # as in RSS
        return None

    days = list(map(one, cells))
    if 2 * sum(map(bool, days)) <= sum(map(bool, cells)):
        raise UserError("it holds no dates such as 2024-03-01")
    return days


def periods(days: list[date | None]) -> list[date | None]:
    """Days for up to a month, weeks for up to half a year, months for up to four years."""
    known = list(filter(None, days))
    span = (max(known) - min(known)).days

    def start(day: date) -> date:
        if span <= 180:
            return day - timedelta(day.weekday() if span > 31 else 0)
        return day.replace(day=1, month=day.month if span <= 1500 else 1)

    return [day and start(day) for day in days]
