"""Which of a text's tokens a model gets to see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from newscnn.corpus.corpus import CONTENT, FUNCTION, PUNCTUATION, Corpus
from newscnn.corpus.tokenizer import languages
from newscnn.corpus.tokenizer.cleaning import normalise
from newscnn.errors import check_choice, check_words

# For each choice, the lowest tag that stays, and whether stop words go.
KEEP = {
    "all": (PUNCTUATION, False),
    "words": (FUNCTION, False),
    "no-stop-words": (FUNCTION, True),
    "content": (CONTENT, True),
}


@dataclass(frozen=True)
class Filter:
    """The user's own `stop_words` are always dropped, in place of the built-in ones.

    >>> list(Filter("content").settled("en")(Corpus.of([["the", "late", "goal"]])))
    [['late', 'goal']]
    """

    keep: str = "all"
    stop_words: Sequence[str] | None = None
    lemmas: bool = False  # English only

    def __post_init__(self) -> None:
        check_choice("the tokens to keep", self.keep, KEEP)
        check_words("stop_words", self.stop_words)

    def settled(self, lang: str, *others: str) -> Filter:
        """The filter for these languages, with its stop words spelled as the tokens are."""
        if self.stop_words is None:
            words = languages.stop_words(lang, *others) if KEEP[self.keep][1] else []
        else:
            words = sorted({*self.stop_words, *(normalise(w).strip() for w in self.stop_words)})
        return replace(self, stop_words=words, lemmas=self.lemmas and lang == "en")

    def __call__(self, corpus: Corpus) -> Corpus:
        corpus = corpus.keep(corpus.tags >= KEEP[self.keep][0]).without(self.stop_words or ())
        return languages.lemmatised(corpus) if self.lemmas else corpus
