"""The languages: how each is recognised, and its stop words and lemmas."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import numpy as np

from newscnn.corpus.corpus import Corpus
from newscnn.corpus.tokenizer.scripts import HAN, HANGUL, KANA, cjk_language, count_letters
from newscnn.corpus.tokenizer.segmenters import ALPHABETS
from newscnn.errors import import_extra

# Each language's default tokenizer.
LANGUAGES = {"zh": "rjieba", "ja": "mecab", "ko": "mecab", "en": "regex", "other": "regex"}
ENGLISH = {"the", "and", "to", "of", "for", "with", "that", "from", "it", "this", "you", "has"}
CJK = {
    "Cjk": "Han",
    "Hiragana": "Kana",
    "Katakana": "Kana",
    "Hangul": "Hangul",
}  # by Unicode's names
SAMPLE = 500  # documents


def judge_language(texts: Iterable[str]) -> str:
    """The main one. A word weighs as much as one Chinese, kana or hangul character."""
    sample = " ".join(text[:500] for text in texts).lower()
    words = re.findall(f"[a-z{ALPHABETS}]+", sample)
    if len(words) < count_letters(sample, HAN + KANA + HANGUL):
        return cjk_language(sample)
    latin = [word for word in words if word[0] < "\u0250"]
    return (
        "en"
        if 2 * len(latin) >= len(words) and (len(latin) < 100 or is_english(latin))
        else "other"
    )


def is_english(words: list[str]) -> bool:
    return sum(map(ENGLISH.__contains__, words)) > 0.025 * len(words)


@cache
def script_of(letter: str) -> str:
    """Such as Latin, Thai or Han. Digits and punctuation have none."""
    name = unicodedata.name(letter, "Cjk").split()[0].split("-")[0].title()
    return CJK.get(name, name) if letter.isalpha() else ""


def scripts_in(corpus: Corpus) -> dict[str, float]:
    """The share of the documents that each script leads, from the largest down to a hundredth."""
    leaders: Counter[str] = Counter()
    for words in _sample(corpus):
        counts = Counter(filter(None, (script_of(word[:1] or " ") for word in words)))
        if counts["Kana"] > counts["Han"] / 10:
            counts["Kana"] += counts.pop("Han", 0)
        if cjk := [script for script in counts if script in CJK.values()]:
            counts[max(cjk, key=counts.__getitem__)] *= 2  # such text is full of Latin names
        leaders.update(script for script, _ in counts.most_common(1))
    shares = {script: count / leaders.total() for script, count in leaders.most_common()}
    return {script: share for script, share in shares.items() if share >= 0.01}


def languages_in(corpus: Corpus) -> set[str]:
    """Those that have stop words of their own."""
    scripts, own = scripts_in(corpus), {"Han": "zh", "Kana": "ja", "Hangul": "ko"}
    found = {own[script] for script in scripts if script in own}
    if "Latin" in scripts:
        latin = [
            w for words in _sample(corpus) for w in words if script_of(w[:1] or " ") == "Latin"
        ]
        found |= {"en"} if is_english(latin) else set()
    return found


def _sample(corpus: Corpus) -> Iterable[list[str]]:
    """The first words of documents from all over the corpus."""
    chosen, words = np.arange(0, len(corpus), len(corpus) // SAMPLE + 1), corpus.vocabulary.words
    for start, stop in zip(corpus.offsets[chosen], corpus.offsets[chosen + 1], strict=True):
        yield [words[n] for n in corpus.ids[start : min(stop, start + 20)].tolist()]


def stop_words(*languages: str) -> list[str]:
    folder = files("newscnn.corpus.tokenizer").joinpath("stopwords")
    lists = (folder.joinpath(f"{lang}.txt") for lang in languages if lang != "other")
    return [word for path in lists for word in path.read_text("utf-8").split()]


def lemmatised(corpus: Corpus) -> Corpus:
    """English words in their dictionary form: "mice" becomes "mouse"."""
    lemma = import_extra("simplemma", "web").lemmatize
    return corpus.renamed([lemma(word, lang="en").lower() for word in corpus.vocabulary.words])
