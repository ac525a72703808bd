"""The one place where labels become equal or distinct: for files, folders and Python alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from newscnn.errors import UserError

MAX_LABEL = 200  # characters
MISSING = {"", "nan", "NaN", "null", "NULL", "#N/A", "<NA>"}  # as pandas, SQL and Excel write it
WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")


def spelled(label: Any) -> str | None:
    """A label as text, or None if it is missing. 1.0 is 1, but 007 is not 7.

    >>> [spelled(label) for label in (1.0, " 1.0 ", "007", float("nan"))]
    ['1', '1', '007', None]
    """
    text = "" if label is None else unicodedata.normalize("NFC", str(label)).strip()
    if text in MISSING:
        return None
    return whole[1] if (whole := WHOLE_NUMBER.fullmatch(text)) else text


def folded(name: str) -> str:
    """Without case, width, spacing or a full stop at the end."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".。")


class Names:
    """The distinct labels of one set of documents. It refuses two that nobody would tell apart."""

    def __init__(self) -> None:
        self.sources: dict[str, str] = {}  # where each was first met
        self._spellings: dict[str, str] = {}

    def add(self, name: str, source: str) -> None:
        if name in self.sources:
            return
        if len(name) > MAX_LABEL or re.search("[\t\r\n]", name):
            raise UserError(
                f"{source}: {name[:40]!r} cannot be a label: it holds a tab or a line break, or "
                f"over {MAX_LABEL} characters (see --label-column)"
            )
        self.sources[name] = source
        if (other := self._spellings.setdefault(folded(name), name)) != name:
            raise UserError(
                f"{source}: the label {name!r} differs from {other!r} ({self.sources[other]}) only "
                "in case, width, spacing or a stop; spell them alike, or give them distinct names"
            )

    def joined(self) -> tuple[str, str] | None:
        """A label that seems to be several in one, and what stands between them."""
        for mark in "|;,、，/+& ":
            parts = {name: {p.strip() for p in name.split(mark)} for name in self.sources}
            uses = Counter(part for pieces in parts.values() for part in pieces)
            for name, pieces in parts.items():
                # The later marks occur in ordinary names, such as Sci/Tech, so need more proof.
                shared = mark in "|;,、，" and any(uses[part] > 1 for part in pieces)
                if len(pieces) > 1 and (shared or pieces <= self.sources.keys()):
                    return name, mark
        return None


def placer(classes: Iterable[Any]) -> Callable[[Any], int]:
    """Finds a label's place among the classes, or -1. Failing an equal one, case is ignored."""
    exact = {spelled(name) or str(name): place for place, name in enumerate(classes)}
    loose = {folded(name): place for name, place in exact.items()}

    @cache
    def place(label: Any) -> int:
        name = spelled(label) or str(label) * (label is not None)
        return exact.get(name, loose.get(folded(name), -1))

    return place
