"""What was read: documents per class, and the empty, duplicate and conflicting ones."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from newscnn.corpus.reading.documents import Document

EXAMPLES = 2
KINDS = ("empty", "duplicate", "conflicting")  # conflicting: an earlier text, another label


class Summary:
    """Counts documents as they stream past. It keeps their labels and digests, not their texts."""

    def __init__(self) -> None:
        self.labels: list[Any] = []  # one for each document; None if it has none
        self.classes: Counter[str] = Counter()
        self._copies: Counter[bytes] = Counter()
        self._first: dict[bytes, tuple[Any, str]] = {}  # digest: label, source
        self._counts: Counter[str] = Counter()
        self._examples: defaultdict[str, list[str]] = defaultdict(list)

    def watch(self, documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            label, text = document.label, document.text.strip()
            self.classes.update(document.labels)
            self.labels.append(label)
            if text:
                self._compare(text, label, document.source)
            else:
                self._note("empty", document.source)
            yield document

    def _compare(self, text: str, label: Any, source: str) -> None:
        data = text.encode("utf-16", "surrogatepass")  # for CJK, much quicker than UTF-8
        digest = hashlib.sha1(data, usedforsecurity=False).digest()
        self._copies[digest] += 1
        first_label, first_source = self._first.setdefault(digest, (label, source))
        if self._copies[digest] > 1:
            agree = label == first_label or None in (label, first_label)
            self._note("duplicate" if agree else "conflicting", f"{source} repeats {first_source}")

    def _note(self, kind: str, example: str) -> None:
        self._counts[kind] += 1
        if self._counts[kind] <= EXAMPLES:
            self._examples[kind].append(example)

    def describe(self) -> str:
        classes, blank = self.classes, self.labels.count(None)
        total = f"{len(self.labels):,}"
        lines = [f"{total} document{'s' * (len(self.labels) != 1)}"]
        if classes:
            lines[0] += f" in {len(classes):,} class{'es' * (len(classes) != 1)}"
        lines += [f"  {count:>{len(total)},}  {label}" for label, count in classes.most_common()]
        lines += [f"  {blank:>{len(total)},}  unlabelled"] if blank else []
        lines.append(", ".join(f"{self._counts[kind]:,} {kind}" for kind in KINDS))
        for kind in filter(self._counts.__getitem__, KINDS):
            more = "; ..." * (self._counts[kind] > EXAMPLES)
            lines.append(f"  {kind}: {'; '.join(self._examples[kind])}{more}")
        return "\n".join(lines)

    def overlap(self, other: Summary) -> int:
        """How many of the other's documents have a text that is also here. Empty ones do not."""
        return sum(count for digest, count in other._copies.items() if digest in self._copies)
