"""The languages: how each is recognised, and its stop words and lemmas."""

import re
from collections.abc import Iterable
from importlib.resources import files

from newscnn.corpus.corpus import Corpus
from newscnn.errors import import_extra

# Each language's default tokenizer.
LANGUAGES = {"zh": "rjieba", "ja": "mecab", "ko": "mecab", "en": "regex"}


def judge_language(texts: Iterable[str]) -> str:
    """Judge by script. A Latin word weighs as much as one Chinese, kana or hangul character."""
    sample = " ".join(text[:500] for text in texts)
    han, kana, hangul, latin = (
        len(re.findall(script, sample))
        for script in ("[\u4e00-\u9fff]", "[\u3041-\u30fa]", "[\uac00-\ud7a3]", "[A-Za-z]+")
    )
    if latin >= han + kana + hangul:
        return "en"
    if hangul > han + kana:
        return "ko"
    return "ja" if kana > han / 10 else "zh"


def stop_words(lang: str) -> list[str]:
    return (
        files("newscnn.corpus.tokenizer")
        .joinpath("stopwords", f"{lang}.txt")
        .read_text("utf-8")
        .split()
    )


def lemmatised(corpus: Corpus) -> Corpus:
    """English words in their dictionary form: "mice" becomes "mouse"."""
    lemma = import_extra("simplemma", "web").lemmatize
    return corpus.renamed([lemma(word, lang="en").lower() for word in corpus.vocabulary.words])
