"""The user's dictionary: words that no segmenter may split."""

import re
from itertools import groupby

from newscnn.corpus.tokenizer.cleaning import normalise
from newscnn.corpus.tokenizer.segmenters import Segmenter

TAG = "\tuser"  # ends the key of a user's word


def keeping_whole(segmenter: Segmenter, words: tuple[str, ...]) -> Segmenter:
    """Finds these words first, and gives the segmenter only the text between them."""
    pattern = _any_word(words)

    def cut(text: str) -> str:
        pieces = enumerate(pattern.split(text))  # the odd ones are the user's words
        return "\n".join(
            piece.replace(" ", "_") + TAG if n % 2 else segmenter.cut(piece) for n, piece in pieces
        )

    return Segmenter(cut, lambda key: key.endswith(TAG) or segmenter.is_content(key))


def _any_word(words: tuple[str, ...]) -> re.Pattern[str]:
    """Matches the longest of these words, though never a part of a run of Latin letters."""

    def tree(endings: list[str]) -> str:  # words share their beginnings, so matching stays quick
        branches = [
            first and re.escape(first) + tree([ending[1:] for ending in group])
            for first, group in groupby(endings, lambda ending: ending[:1])
        ]
        return f"(?:{'|'.join(reversed(branches))})"

    edge = "(?:(?<![a-z0-9])|(?![a-z0-9]))"
    return re.compile(f"{edge}({tree(sorted({normalise(w).strip() for w in words}))}){edge}")
