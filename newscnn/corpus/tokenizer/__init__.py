"""Texts in, a `Corpus` out: clean each, cut it into keys on all cores, and number the keys."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, lru_cache
from itertools import chain, islice, starmap
from typing import TYPE_CHECKING

from newscnn.corpus.corpus import Corpus
from newscnn.corpus.tokenizer.cleaning import normalise, opening, strip_markup
from newscnn.corpus.tokenizer.languages import LANGUAGES, judge_language, languages_in, scripts_in
from newscnn.corpus.tokenizer.processes import in_order
from newscnn.corpus.tokenizer.scripts import by_script
from newscnn.corpus.tokenizer.segmenters import (
    MECAB_DICTIONARIES,
    SEGMENTERS,
    Segmenter,
    is_installed,
    load_segmenter,
)
from newscnn.corpus.tokenizer.user_words import keeping_whole
from newscnn.errors import UserError, check_choice, check_range, check_words
from newscnn.progress import progress
from newscnn.storage.archive import Part

if TYPE_CHECKING:  # it imports Numba, which the other processes can do without
    from newscnn.corpus.tokenizer.lexicon import Lexicon

BATCH_CHARACTERS = 2**20
VERSION = 2  # in 1, a user's word was cut out of any other, and words ended at a mark
REMEMBERED = 2**18  # keys, in a stream

Cut = tuple[list[bytes], list[str] | None]  # each text's keys, one a line; and the openings


@dataclass(frozen=True)
class Tokenizer:
    """How text becomes tokens. `encode` fills in a language or name that is left out."""

    lang: str = ""
    name: str = ""
    user_words: Sequence[str] = ()
    strip_markup: bool = False
    version: int = VERSION  # of the rules. A stored model keeps those that it was trained under
    openings: bool = False  # also keep the start of each text as written, for an encoder
    by_script: bool = (
        False  # each text gets the segmenter of its own script. `lang` is the main one
    )
    languages: Sequence[str] = ()  # that it has found in its first text

    def __post_init__(self) -> None:
        check_choice("lang", self.lang or "en", LANGUAGES)
        check_choice("tokenizer", self.name or "regex", SEGMENTERS)
        if self.name == "mecab" and self.lang and self.lang not in MECAB_DICTIONARIES:
            raise UserError(f"the mecab tokenizer is for ja and ko, not {self.lang}")
        if self.name == "whitespace" and self.user_words:
            raise UserError("a user dictionary cannot be used on text that is already segmented")
        check_words("user_words", self.user_words)
        object.__setattr__(self, "user_words", tuple(self.user_words))
        object.__setattr__(self, "languages", tuple(self.languages))
        for lang in self.languages:
            check_choice("a language", lang, LANGUAGES)
        for word in self.user_words:
            check_range("the length of a dictionary word", len(word.strip()), 1, 100)

    def settled(self, sample: Iterable[str]) -> Tokenizer:
        if self.lang and self.name:
            return self
        lang = self.lang or judge_language(sample)
        free = not self.lang and not self.name
        return replace(self, lang=lang, name=self.name or LANGUAGES[lang], by_script=free)

    def having_seen(self, corpus: Corpus) -> Tokenizer:
        """With `languages` filled in, the main one first."""
        if self.languages:
            return self
        others = languages_in(corpus) - {self.lang} if self.by_script else set()
        return replace(self, languages=(self.lang, *sorted(filter(is_installed, others))))

    def encode(
        self, texts: Iterable[str], workers: int | None = None, tags: bool = True
    ) -> tuple[Corpus, Tokenizer]:
        """Tokenize any amount of text. Also gives the tokenizer as settled for this text.

        Without `tags`, parts of speech are not looked up, and every word counts as content.
        """
        batches, settled = self.batches(texts)
        lexicon = settled._new_lexicon(tags)
        parts = starmap(lexicon.encode, settled._cut_all(batches, workers))
        corpus = Corpus.concatenate(_counted(parts), lexicon.words)
        return corpus, settled.having_seen(corpus)

    def batches(self, texts: Iterable[str]) -> tuple[Iterator[list[str]], Tokenizer]:
        """The texts in batches, and the tokenizer as settled by the first few."""
        batches = in_batches(texts)
        if self.lang:
            return batches, self.settled([])
        head = list(islice(batches, 24))  # about four million characters
        sample = list(chain.from_iterable(head))
        return chain(head, batches), self.settled(sample[:: len(sample) // 500 + 1])

    def stream(
        self, batches: Iterable[list[str]], workers: int | None = None, tags: bool = True
    ) -> Iterator[Corpus]:
        """A corpus for each batch, in memory that does not grow. An empty batch is a pause."""
        lexicon = self._new_lexicon(tags)
        for documents, openings in self._cut_all(batches, workers, patience=5):
            yield lexicon.encode(documents, openings).compact()
            if lexicon.keys.count > REMEMBERED:
                lexicon = self._new_lexicon(tags)

    def _cut_all(
        self, batches: Iterable[list[str]], workers: int | None, patience: float = 1
    ) -> Iterator[Cut]:
        # Splitting at spaces is about as quick as sending the text to another process.
        return in_order(self._cut, batches, 1 if self.name == "whitespace" else workers, patience)

    def _cut(self, texts: list[str]) -> Cut:
        """This is the part that runs in other processes."""
        texts = list(map(strip_markup, texts)) if self.strip_markup else texts
        # Segmented text is taken exactly as it is.
        cleaned = texts if self.name == "whitespace" else map(normalise, texts)
        cuts = map(_segmenter(self).cut, cleaned)
        documents = [(keys + "\n").encode(errors="surrogatepass") for keys in cuts]
        return documents, list(map(opening, texts)) if self.openings else None

    def _new_lexicon(self, tags: bool) -> Lexicon:
        from newscnn.corpus.tokenizer.lexicon import Lexicon

        loaded = cache(lambda: _segmenter(self))  # with no text, no dictionary is needed
        return Lexicon((lambda key: loaded().is_content(key)) if tags else None)

    def describe(self, corpus: Corpus) -> str:
        scripts = scripts_in(corpus)
        shares = ", ".join(f"{share:.0%} {script}" for script, share in scripts.items())
        name = "for each script" if self.by_script and len(scripts) > 1 else self.name
        found = f"{', '.join(self.languages)} (scripts: {shares or 'none'})"
        return f"language {found}, tokenizer {name}, {len(corpus.ids):,} tokens"

    def to_part(self) -> Part:
        return {"settings": asdict(self)}

    @staticmethod
    def from_parts(parts: dict[str, Part]) -> Tokenizer:
        return Tokenizer(**{"version": 1} | parts["tokenizer"]["settings"]).settled([])


@lru_cache(16)
def _segmenter(tokenizer: Tokenizer) -> Segmenter:
    @cache
    def segmenter_for(lang: str) -> Segmenter:
        # A stray text in a language that the model never met must not need another dictionary.
        met = lang in tokenizer.languages if tokenizer.languages else is_installed(lang)
        usable = met or lang == tokenizer.lang or lang not in MECAB_DICTIONARIES
        return load_segmenter(LANGUAGES[lang] if usable else "char", lang, tokenizer.version)

    if tokenizer.by_script:
        plain = by_script(tokenizer.lang, segmenter_for)
    else:
        plain = load_segmenter(tokenizer.name, tokenizer.lang, tokenizer.version)
    if not tokenizer.user_words:
        return plain
    return keeping_whole(plain, tokenizer.user_words, always=tokenizer.version == 1)


def in_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """The first are small, so that whatever follows the tokenizer can start early."""
    batch, size, total = [], 0, 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size >= min(BATCH_CHARACTERS, 2**15 + total // 8):
            yield batch
            batch, size, total = [], 0, total + size
    if batch:
        yield batch


def _counted(parts: Iterable[Corpus]) -> Iterator[Corpus]:
    with progress(None, "tokenizing", unit=" documents", delay=0.5) as bar:
        for part in parts:
            bar.update(len(part))
            yield part
