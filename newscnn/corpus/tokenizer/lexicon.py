"""From a segmenter's keys to word ids. A key is described the first time that any text holds it."""

from array import array
from collections.abc import Callable

import numpy as np

from newscnn.corpus.corpus import Corpus
from newscnn.corpus.tokenizer.distinct_lines import DistinctLines
from newscnn.corpus.vocabulary import Vocabulary


class Lexicon:
    """Words and keys are both numbered in order of first appearance."""

    def __init__(self, describe: Callable[[str], tuple[str, int]]) -> None:
        self.describe, self.keys = describe, DistinctLines()
        self.words: list[str] = []
        self.ids: dict[str, int] = {"": -1}  # a blank is no word
        self.key_ids, self.key_classes = array("i"), array("B")

    def encode(self, documents: list[bytes]) -> Corpus:
        """Each key ends in a newline. The result's vocabulary grows with later batches."""
        offsets = np.cumsum([0, *(document.count(b"\n") for document in documents)])
        numbers, new_keys = self.keys.number(b"".join(documents), int(offsets[-1]))
        for key in new_keys:
            word, word_class = self.describe(key) if key.strip() else ("", 0)
            self.key_ids.append(self.ids.setdefault(word := word.strip(), len(self.words)))
            self.key_classes.append(word_class)
            if self.key_ids[-1] == len(self.words):
                self.words.append(word)
        ids, classes = np.asarray(self.key_ids)[numbers], np.asarray(self.key_classes)[numbers]
        return Corpus(ids, classes, offsets, Vocabulary(self.words)).keep(ids >= 0)
