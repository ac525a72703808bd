"""The user's dictionary. An entry stays whole, unless that would cut a better word.

A better word is one that the segmenter's own dictionary lists, and that is at least as long. So
和服 does not break up 产品/和/服务, nor 大学 break up 北京大学.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from newscnn.corpus.tokenizer.cleaning import normalise
from newscnn.corpus.tokenizer.segmenters import Segmenter

TAG = "\tuser"  # ends the key of a user's word


def keeping_whole(segmenter: Segmenter, words: Sequence[str], always: bool = False) -> Segmenter:
    """Finds the entries first, and gives the segmenter only the text between them."""
    pattern = _any_word(words)

    def cut(text: str) -> str:
        keys, done, place = [], 0, 0
        inside = {} if always or not pattern.search(text) else dict(_listed(segmenter, text))
        while entry := pattern.search(text, place):
            if max(inside.get(entry.start(), 0), inside.get(entry.end(), 0)) >= len(entry[0]):
                place = entry.start() + 1
                continue
            keys += [segmenter.cut(text[done : entry.start()]), entry[0].replace(" ", "_") + TAG]
            done = place = entry.end()
        return "\n".join([*keys, segmenter.cut(text[done:])])

    return Segmenter(cut, lambda key: key.endswith(TAG) or segmenter.is_content(key))


def _listed(segmenter: Segmenter, text: str) -> Iterator[tuple[int, int]]:
    """Each place between two letters of a word that the segmenter lists, and that word's length."""
    end, keys, text = 0, segmenter.cut(text).split("\n"), text.replace("’", "'")
    for key in keys:
        word = key.partition("\t")[0].replace("’", "'")
        start = max(text.find(word, end), end)
        end = start + len(word)
        if len(word) > 1 and segmenter.is_listed(key):
            yield from ((place, len(word)) for place in range(start + 1, end))


def _any_word(words: Sequence[str]) -> re.Pattern[str]:
    """Matches the longest of these words, though never a part of a run of Latin letters."""

    def tree(endings: list[str]) -> str:  # words share their beginnings, so matching stays quick
        branches = [
            first and re.escape(first) + tree([ending[1:] for ending in group])
            for first, group in groupby(endings, lambda ending: ending[:1])
        ]
        return f"(?:{'|'.join(reversed(branches))})"

    edge = "(?:(?<![a-z0-9])|(?![a-z0-9]))"
    return re.compile(f"{edge}({tree(sorted({normalise(w).strip() for w in words}))}){edge}")
