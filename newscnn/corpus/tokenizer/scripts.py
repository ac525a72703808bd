"""Scripts: which one a text is in, and cutting each part of it with the segmenter that suits."""

import re
from collections.abc import Callable
from contextlib import suppress

from newscnn.corpus.tokenizer.segmenters import ALPHABETS, Segmenter

HAN = "\u3400-\u4dbf\u4e00-\u9fff"
KANA = "\u3041-\u30fa"
HANGUL = "\uac00-\ud7a3"

# The letters that show a language, and those that its segmenter cannot read.
OWN = {"zh": re.compile(f"[{HAN}]"), "ja": re.compile(f"[{KANA}]"), "ko": re.compile(f"[{HANGUL}]")}
FOREIGN = {"zh": KANA + HANGUL + ALPHABETS, "ja": HANGUL + ALPHABETS, "ko": KANA + ALPHABETS}
ANY_FOREIGN = {lang: re.compile(f"[{letters}]") for lang, letters in FOREIGN.items()}
FOREIGN_WORD = {
    lang: re.compile(f"(?<![a-z])([a-z]*+[{letters}][a-z\u30fc\u200c\u200d{letters}]*)")
    for lang, letters in FOREIGN.items()
}
ANY_CJK = re.compile(f"[{HAN}{KANA}{HANGUL}]")


def count_letters(text: str, letters: str) -> int:
    return sum(map(len, re.findall(f"[{letters}]+", text)))


def cjk_language(text: str) -> str:
    """Of a text that has Chinese characters, kana or hangul."""
    han, kana, hangul = (count_letters(text, letters) for letters in (HAN, KANA, HANGUL))
    if hangul > kana and 2 * hangul >= han:
        return "ko"
    return "ja" if kana > han / 10 else "zh"


def by_script(main: str, segmenter_for: Callable[[str], Segmenter]) -> Segmenter:
    """`main` is the corpus's language, which most texts will be in."""

    def language(text: str) -> str:
        if text.isascii() or not ANY_CJK.search(text):
            return "other"
        if (lang := cjk_language(text)) == "zh" and main in ("ja", "ko"):
            with suppress(UnicodeError):  # a headline may be all kanji, but not simplified ones
                "".join(OWN["zh"].findall(text)).encode("cp932" if main == "ja" else "cp949")
                return main
        return lang

    def cut(text: str) -> str:
        if main in OWN and OWN[main].search(text) and not ANY_FOREIGN[main].search(text):
            return segmenter_for(main).cut(text)
        if (lang := language(text)) == "other":
            return segmenter_for(lang).cut(text)
        pieces = FOREIGN_WORD[lang].split(text)
        pieces[::2] = map(segmenter_for(lang).cut, pieces[::2])
        pieces[1::2] = map(cut, pieces[1::2])
        return "\n".join(pieces)

    def maker(key: str) -> Segmenter:
        """The segmenter that a key comes from. MeCab's have a tag."""
        if "\t" in key:
            return segmenter_for("ko" if key.rpartition("\t")[2].isascii() else "ja")
        chinese = main == "zh" if key.isascii() else "\u3400" <= key[0] <= "\u9fff"
        return segmenter_for("zh" if chinese else "other")

    return Segmenter(
        cut, lambda key: maker(key).is_content(key), lambda key: maker(key).is_listed(key)
    )
