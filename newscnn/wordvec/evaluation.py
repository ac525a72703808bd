"""The two usual tests of word vectors: analogies, and agreement with people on pairs of words.

As in gensim, case is ignored, and questions with an unknown word are left out of the score.
"""

import io
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from newscnn.errors import UserError
from newscnn.storage.files import StrPath, open_input


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each vector at length 1. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return vectors / np.maximum(lengths, np.float32(1e-30))


def analogies(words: list[str], rows: np.ndarray, path: StrPath) -> tuple[float, list[dict]]:
    """a is to b as c is to the word nearest to b - a + c, other than those three."""
    index = _ignoring_case(words)
    sections: list[dict] = []
    asked = []
    for where, line in _lines(path):
        question = tuple(_folded(line).split())
        if line.startswith(":") or not sections:
            name = line[1:].strip() if line.startswith(":") else "questions"
            sections.append({"section": name, "correct": [], "incorrect": []})
        if line.startswith(":"):
            continue
        if len(question) != 4:
            raise UserError(f"{where}: expected four words, or ': section name'")
        if all(word in index for word in question):
            asked.append((sections[-1], question))
    if not asked:
        raise UserError(f"{path}: no question has all four of its words in the vocabulary")

    same_word = np.array([index[_folded(word)] for word in words])
    questions = np.array([[index[word] for word in question] for _, question in asked])
    right: list[bool] = []
    for block in np.array_split(questions, len(questions) * len(rows) // 2**24 + 1):
        a, b, c, d = block.T
        cosines = (rows[b] - rows[a] + rows[c]) @ rows.T
        np.put_along_axis(cosines, block[:, :3], -np.inf, axis=1)
        best = cosines.argmax(axis=1)
        for q in np.flatnonzero((same_word[best, None] == block[:, :3]).any(axis=1)):
            best[q] = np.where(np.isin(same_word, block[q, :3]), -np.inf, cosines[q]).argmax()
        right += (same_word[best] == d).tolist()

    total: dict = {"section": "Total accuracy", "correct": [], "incorrect": []}
    for (section, question), is_right in zip(asked, right, strict=True):
        for tally in (section, total):
            tally["correct" if is_right else "incorrect"].append(question)
    return float(np.mean(right)), [*sections, total]


def word_pairs(words: list[str], rows: np.ndarray, path: StrPath) -> tuple[Any, Any, float]:
    """Correlate cosines with the scores in lines of "word, word, score", under any header."""
    from scipy import stats  # slow to import

    index = _ignoring_case(words)
    pairs, listed = [], 0
    for where, line in _lines(path):
        if not (scored := _scored_pair(line)):
            if not listed:
                continue
            raise UserError(f"{where}: expected two words and a score")
        pair = index.get(_folded(scored[0])), index.get(_folded(scored[1])), scored[2]
        listed += 1
        if None not in pair:
            pairs.append(pair)
    if len(pairs) < 2:
        raise UserError(
            f"{path}: expected lines of two words and a score, two or more of them known"
        )
    cosines = [float(rows[first] @ rows[second]) for first, second, _ in pairs]
    scores = [score for *_, score in pairs]
    unknown = 100 * (1 - len(pairs) / listed)
    return stats.pearsonr(scores, cosines), stats.spearmanr(scores, cosines), unknown


def _scored_pair(line: str) -> tuple[str, str, float] | None:
    """Two words and the first number after them, as in SimLex-999's own file."""
    separator = next((mark for mark in "\t;," if mark in line), None)
    fields = [field.strip(' "') for field in line.split(separator)]
    scores = [f for f in fields[2:] if re.fullmatch(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?", f)]
    return (fields[0], fields[1], float(scores[0].replace(",", "."))) if scores else None


def holds_analogies(path: StrPath) -> bool:
    head = [line for _, line in islice(_lines(path), 10)]
    return any(line.startswith(":") for line in head) or not any(map(_scored_pair, head))


def _folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).upper()


def _ignoring_case(words: list[str]) -> dict[str, int]:
    """Of the words that differ only in case, the first (the commonest) stands for all."""
    return {_folded(word): row for row, word in reversed(list(enumerate(words)))}


def _lines(path: StrPath) -> Iterator[tuple[str, str]]:
    try:
        with open_input(path) as (file, _):
            for number, line in enumerate(io.TextIOWrapper(file, "utf-8-sig"), 1):
                if line.strip(" \t\n,;") and not line.startswith("#"):
                    yield f"{path}:{number}", line.strip()
    except UnicodeError:
        raise UserError(f"{path}: not UTF-8 text; save it as UTF-8") from None
