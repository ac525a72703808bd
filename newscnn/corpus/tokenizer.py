"""Texts in, a `Corpus` out, on all cores."""

import re
import signal
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, groupby, islice

import numpy as np

from newscnn.corpus.cleaning import normalise, strip_markup
from newscnn.corpus.corpus import CONTENT, Corpus
from newscnn.corpus.languages import LANGUAGES, judge_language
from newscnn.corpus.segmenters import MECAB_DICTIONARIES, SEGMENTERS, segmenter
from newscnn.errors import UserError, check_choice, check_range, count_workers
from newscnn.progress import progress

BATCH_CHARACTERS = 2**20
USER_WORD = "\0"  # marks a key as the user's own word; no normalised text holds it


@dataclass(frozen=True)
class Tokenizer:
    """How text becomes tokens. `encode` fills in a language or name that is left out."""

    lang: str = ""
    name: str = ""
    user_words: tuple[str, ...] = ()  # never split
    strip_markup: bool = False

    def __post_init__(self) -> None:
        check_choice("lang", self.lang or "en", LANGUAGES)
        check_choice("tokenizer", self.name or "regex", SEGMENTERS)
        if self.name == "mecab" and self.lang and self.lang not in MECAB_DICTIONARIES:
            raise UserError(f"the mecab tokenizer is for ja and ko, not {self.lang}")
        if self.name == "whitespace" and self.user_words:
            raise UserError("a user dictionary cannot be used on text that is already segmented")
        object.__setattr__(self, "user_words", tuple(self.user_words))
        for word in self.user_words:
            check_range("the length of a dictionary word", len(word.strip()), 1, 100)

    def encode(
        self, texts: Iterable[str], workers: int | None = None
    ) -> tuple[Corpus, "Tokenizer"]:
        """Tokenize any amount of text. Also gives the tokenizer as settled for this text."""
        parts, settled = self.stream(texts, workers)
        return Corpus.join(_counted(parts)), settled

    def stream(
        self, texts: Iterable[str], workers: int | None = None
    ) -> tuple[Iterator[Corpus], "Tokenizer"]:
        """The same, one batch at a time."""
        batches = _batches(texts)
        head = list(islice(batches, 4))
        sample = list(chain.from_iterable(head))
        settled = self.settled(sample[:: len(sample) // 500 + 1])
        # A short text does not repay starting processes.
        workers = count_workers(workers) if len(head) == 4 else 1
        if workers > 1:
            return settled._in_processes(chain(head, batches), workers), settled
        return map(settled.tokenize, chain(head, batches)), settled

    def settled(self, sample: Iterable[str]) -> "Tokenizer":
        lang = self.lang or judge_language(sample)
        return replace(self, lang=lang, name=self.name or LANGUAGES[lang])

    def tokenize(self, texts: Iterable[str]) -> Corpus:
        """One batch, in this process."""
        cut, describe = segmenter(self.name, self.lang)
        pattern = _any_word(self.user_words) if self.user_words else None

        def keys(text: str) -> list[str]:
            if self.strip_markup:
                text = strip_markup(text)
            if self.name != "whitespace":  # segmented text is taken exactly as it is
                text = normalise(text)
            if pattern is None:
                return cut(text)
            pieces = enumerate(pattern.split(text))  # the odd ones are the user's words
            return [
                k for i, piece in pieces for k in ([USER_WORD + piece] if i % 2 else cut(piece))
            ]

        corpus = Corpus.from_tokens(map(keys, texts))
        described = [
            (key[1:].replace(" ", "_"), CONTENT)
            if pattern and key[:1] == USER_WORD
            else describe(key)
            for key in corpus.vocabulary.words
        ]
        classes = np.array([word_class for _, word_class in described], np.uint8)
        corpus = replace(corpus, classes=classes[corpus.ids])
        return corpus.renamed([word.strip() for word, _ in described]).without([""])

    def _in_processes(self, batches: Iterable[list[str]], workers: int) -> Iterator[Corpus]:
        # Segmenters hold the GIL. loky starts fresh processes on every system, as `spawn` does,
        # but never imports the user's script again, so that needs no `__main__` guard.
        from loky import ProcessPoolExecutor

        with ProcessPoolExecutor(
            workers,
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),  # Ctrl-C is this process's business
            env={"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"},  # a dictionary filling up is not a leak
        ) as pool:
            running: deque = deque()
            for batch in batches:
                running.append(pool.submit(self.tokenize, batch))
                if len(running) > 2 * workers:  # read no further ahead than keeps them busy
                    yield running.popleft().result()
            yield from (future.result() for future in running)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _counted(parts: Iterable[Corpus]) -> Iterator[Corpus]:
    with progress(None, "tokenizing", unit=" documents", delay=0.5) as bar:
        for part in parts:
            bar.update(len(part))
            yield part


@cache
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
