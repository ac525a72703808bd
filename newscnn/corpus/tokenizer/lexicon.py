"""From a segmenter's keys to word ids. A key is described the first time that any text holds it."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import count, islice

import numpy as np

from newscnn.corpus.corpus import CONTENT, FUNCTION, PUNCTUATION, Corpus
from newscnn.corpus.tokenizer.distinct_lines import DistinctLines
from newscnn.corpus.vocabulary import Vocabulary

LETTER = re.compile(r"[^\W_]")


class Lexicon:
    """Words and keys are both numbered in order of first appearance.

    Without `is_content`, parts of speech are not looked up, and every word counts as content.
    """

    def __init__(self, is_content: Callable[[str], bool] | None) -> None:
        self.is_content, self.keys = is_content, DistinctLines()
        self.words: list[str] = []
        self.ids: dict[str, int] = defaultdict(count().__next__, {"": -1})  # a blank is no word
        self.key_ids, self.key_tags = bytearray(), bytearray()

    def encode(self, documents: list[bytes], openings: list[str] | None = None) -> Corpus:
        """Each key ends in a newline. The result's vocabulary grows with later batches."""
        offsets = np.cumsum([0, *(document.count(b"\n") for document in documents)])
        numbers, new_keys = self.keys.number(b"".join(documents), int(offsets[-1]))
        self._describe(new_keys)
        ids = np.frombuffer(self.key_ids, np.int32)[numbers]
        tags = np.frombuffer(self.key_tags, np.uint8)[numbers]
        corpus = Corpus(ids, tags, offsets, Vocabulary(self.words)).keep(ids >= 0)
        return corpus if openings is None else corpus.with_openings(openings)

    def _describe(self, keys: list[str]) -> None:
        words = [key.partition("\t")[0].strip() for key in keys]
        self.key_ids += np.fromiter(map(self.ids.__getitem__, words), np.int32).tobytes()
        newest_first = islice(reversed(self.ids), len(self.ids) - 1 - len(self.words))
        self.words += list(newest_first)[::-1]

        tags = [CONTENT if w.isalnum() or LETTER.search(w) else PUNCTUATION for w in words]
        if self.is_content:
            for number, key in enumerate(keys):
                if tags[number] == CONTENT and not self.is_content(key):
                    tags[number] = FUNCTION
        self.key_tags += bytes(tags)
