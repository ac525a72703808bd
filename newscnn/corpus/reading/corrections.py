"""Reading a sheet that `newscnn label` has written, and that somebody may have corrected since.

A correction may stand in the label column or in `final`. To show which of them has changed, each
row's `reason` ends with what the label column held. A suggestion is never taken for a label.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from newscnn.corpus.labels import spelled
from newscnn.corpus.reading.columns import added_columns, fold
from newscnn.corpus.reading.documents import Document

SUGGESTED, GIVEN = "suggested", "; given: "  # how a reason starts, and how it ends

_added_columns = lru_cache(8)(added_columns)


def corrected(document: Document, separator: str | None) -> Document:
    if len(document.columns) < 3 or not (places := _places(document)):
        return document
    cells = {name: spelled(document.columns[place][1]) or "" for name, place in places.items()}
    final, reason = cells["final"], cells.get("reason", "")
    if not reason:  # there is no record, so the label column comes first
        changed = bool(document.labels)
    else:
        changed = joined(document.labels, separator) != reason.partition(GIVEN)[2]
    untouched = final == cells["suggested"] and (reason.startswith(SUGGESTED) or not reason)
    if changed or untouched or not final:
        return document
    parts = [final] if separator == "" else final.split(separator or "|")
    return document.with_labels(list(filter(None, map(spelled, parts))) or None)


def joined(labels: Iterable[Any], separator: str | None) -> str:
    """Several labels as one cell."""
    return (separator or "|").join(map(str, labels))


def original_columns(document: Document) -> list[tuple[str, object]]:
    """Without those that `label` added."""
    columns = document.columns or (("text", document.text),)
    return [cell for place, cell in enumerate(columns) if place not in _places(document).values()]


def is_added(column: str, document: Document) -> bool:
    """Whether a name or number stands for one of the columns that `label` added."""
    places = _places(document).values()
    return any(fold(column) in (str(n + 1), fold(document.columns[n][0])) for n in places)


def _places(document: Document) -> dict[str, int]:
    return _added_columns(tuple([name for name, _ in document.columns]))
