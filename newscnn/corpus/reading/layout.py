"""What parts a text file's cells, and what quotes them, judged from its first lines."""

from collections import Counter
from contextlib import suppress

from newscnn.corpus.reading.columns import Doubt, find_header, judge, stripped
from newscnn.corpus.reading.delimited import sample
from newscnn.corpus.reading.documents import ReadOptions


def find_delimiter(head: list[str], kind: str, options: ReadOptions, told: bool) -> str:
    """A tab if most lines have one, or else the mark that cuts most rows alike. Prose has none."""
    filled = [line for line in head[:100] if line.strip()]
    tabbed = 2 * sum("\t" in line for line in filled) >= len(filled) > 0
    if options.format in ("tsv", "plain-tsv") or tabbed and kind != "csv":
        return "\t"

    def fit(mark: str) -> tuple[float, float]:
        """The share of rows that have the commonest width, and of marks with no space after."""
        widths = Counter(map(len, stripped(sample(filled, mark, '"'))))
        even = max((rows for width, rows in widths.items() if width > 1), default=0)
        tight = [line.partition(mark)[2][:1] != " " for line in filled if mark in line]
        return even / max(widths.total(), 1), sum(tight) / max(len(tight), 1)

    best = max("\t,;|", key=fit)
    even, tight = fit(best)
    if even <= 0.5 or told or kind == "csv":
        return best if even > 0.5 else ""
    with suppress(Doubt):  # prose has commas too, so here it takes a header, or labels that repeat
        columns = judge("", rows := sample(head, best, '"'), options, labelled=False)
        labels = [row[i] for row in rows for i in columns.labels if i < len(row)]
        return best if columns.header or tight > 0.5 and len(set(labels)) < len(labels) else ""
    return ""


def find_quote(head: list[str], delimiter: str, options: ReadOptions) -> str:
    """Between tabs, quotes are ordinary text, unless there is a header or every cell has them."""
    if options.format == "plain-tsv" or len(delimiter) > 1:
        return ""
    quoted = all('"\t"' in line and line[0] == line[-1] == '"' for line in head if "\t" in line)
    headed = find_header(stripped(sample(head, delimiter, '"')), options) is not None
    return '"' if delimiter != "\t" or headed or quoted and '"\t"' in "".join(head) else ""
