"""`topics train`, `show`, `infer` and `choose`."""

import re
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import chain, tee
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from newscnn.commands.options import (
    DateColumn,
    Keep,
    Model,
    Out,
    Report,
    Shared,
    StopWords,
    Text,
    UserDict,
    flag,
    option,
)
from newscnn.errors import UserError, check_range
from newscnn.progress import log

if TYPE_CHECKING:
    from newscnn.corpus.corpus import Corpus
    from newscnn.corpus.tokenizer import Tokenizer
    from newscnn.topics import LDA

NUMBER = re.compile(r"\W*\d[\d\W]*")


@dataclass
class Sampling:
    """The options that `train` and `choose` share."""

    iterations: Annotated[int, option("N", "Sweeps of the sampler.")] = 1000
    alpha: Annotated[float | None, option("A", "The documents' prior. Default: learned.")] = None
    beta: Annotated[float, option("B", "The topics' prior.")] = 0.01
    min_count: Annotated[int, option("N", "Drop rarer words.")] = 1
    max_share: Annotated[float, option("S", "Drop words in over this share of documents.")] = 0.5
    numbers: Annotated[bool, flag("--numbers", "Keep words that have no letter.")] = False
    keep: Keep = "content"
    stop_words: StopWords = None
    user_dict: UserDict = None

    def lda(self, topics: int, shared: Shared) -> LDA:
        from newscnn.topics import LDA

        priors = "auto" if self.alpha is None else self.alpha, self.beta
        running = shared.seed, shared.workers
        return LDA(
            topics, *priors, self.iterations, self.min_count, *running, max_share=self.max_share
        )

    def read(self, text: str, shared: Shared) -> tuple[Corpus, Tokenizer]:
        from newscnn.corpus.filtering import Filter

        wanted = Filter(self.keep, shared.words(self.stop_words))
        corpus, tokenizer = shared.unlabelled(text, shared.new_tokenizer(self.user_dict), wanted)
        numbers = [] if self.numbers else list(filter(NUMBER.fullmatch, corpus.vocabulary.words))
        return corpus.without(numbers), tokenizer


def train(
    text: Text,
    out: Out,
    sampling: Sampling,
    shared: Shared,
    topics: Annotated[int | None, option("K", "Default: 5 to 80, by the text's size.")] = None,
) -> None:
    """Find topics, and print their top words."""
    from newscnn.storage.archive import save_parts

    lda = sampling.lda(80 if topics is None else topics, shared)
    shared.check_output(out, text, sampling.stop_words, sampling.user_dict)
    corpus, tokenizer = sampling.read(text, shared)
    if topics is None:
        lda = replace(lda, num_topics=min(max(round(len(corpus.ids) ** 0.5 / 15), 5), 80))
        log.info(f"{lda.num_topics} topics suit this much text; --topics asks for another number")
    lda.fit(corpus)
    save_parts(out, {"topics": lda.to_part(), "tokenizer": tokenizer.to_part()})
    log.info(f"saved {out}")
    print_topics(lda, 10)


def show(model: Model, top: Annotated[int, option("N", "Words for each topic.")] = 10) -> None:
    """Print each topic's number, share of the tokens and top words."""
    from newscnn.topics import LDA

    check_range("--top", top, 1, 10**9)
    print_topics(LDA.load(model), top)


def print_topics(lda: LDA, top: int) -> None:
    sizes = lda.counts_.sum(axis=0)
    for topic, words in enumerate(lda.top_words(top)):
        print(f"{topic}\t{sizes[topic] / sizes.sum():.4f}\t{' '.join(words)}")


def infer(
    model: Model,
    shared: Shared,
    text: Annotated[str, Argument(metavar="TEXT", help="A file, folder or page.")] = "-",
    top: Annotated[int | None, option("N", "Only the N largest, as topic:share.")] = None,
    out: Annotated[str | None, option("FILE", "Write every column, plus the topics.")] = None,
    report: Report = None,
    date_column: DateColumn = None,
) -> None:
    """Print each document's share of every topic, on one line."""
    from newscnn.corpus.reading.writing import table_writer
    from newscnn.corpus.tokenizer import Tokenizer
    from newscnn.storage.archive import open_parts
    from newscnn.topics import LDA

    check_range("--top", 1 if top is None else top, 1, 10**9)
    shared.check_table(out, model, text)
    shared.check_output(report, model, text)
    shared.check_distinct({"--out": out, "--report": report})
    if report:
        from newscnn.evaluation.dates import dates_of
        from newscnn.evaluation.sheet_report import write_topics
    tokenizer = shared.new_tokenizer()
    with open_parts(model, ["topics", "tokenizer"]) as parts:
        lda = LDA.from_parts(parts)
        if "tokenizer" in parts:  # a model saved from Python was given tokens, and has none
            shared.check_tokenizer(tokenizer := Tokenizer.from_parts(parts))
    lda.workers, names = shared.workers, [" ".join(words) for words in lda.top_words(5)]
    documents, copies = tee(shared.texts(text))
    batches, tokenizer = tokenizer.batches(document.text for document in copies)
    corpora = (batch.within(lda.vocabulary) for batch in tokenizer.stream(batches, shared.workers))
    results = chain.from_iterable(zip(lda.transform(c), c.lengths, strict=True) for c in corpora)
    rows, every_share = [], "\t".join(["%.6f"] * lda.num_topics)
    with table_writer(out) if out else nullcontext() as write:
        for (theta, known), document in zip(results, documents, strict=True):
            if write:
                own = document.columns or [("text", document.text)]
                write([*own, *(topic_cells(theta, names, top) if known else ())])
            elif top is None:
                print(every_share % tuple(theta.tolist()))
            else:
                print(
                    "\t".join(f"{k}:{theta[k]:.4f}" for k in (-theta).argsort(kind="stable")[:top])
                )
            if report:
                rows.append((document, theta * bool(known), known))
    if report and rows:
        kept, thetas, lengths = zip(*rows, strict=True)
        write_topics(
            report, text, kept, thetas, lengths, lda, dates_of(kept, date_column), tokenizer.lang
        )


def topic_cells(theta: Any, names: list[str], top: int | None) -> Iterator[tuple[str, Any]]:
    """The main topic and every topic's share; or the `top` largest."""
    for rank, k in enumerate((-theta).argsort(kind="stable")[: top or 1].tolist(), 1):
        suffix = f"_{rank}" * (rank > 1)
        yield f"topic{suffix}", k
        yield f"topic_words{suffix}", names[k]
        yield f"topic_share{suffix}", round(float(theta[k]), 4)
    if top is None:
        yield from ((f"share_{k}", share) for k, share in enumerate(theta.round(4).tolist()))


def choose(
    text: Text,
    sampling: Sampling,
    shared: Shared,
    topics: Annotated[str, option("K,K...", "Or FIRST:LAST:STEP.")] = "20:120:20",
    report: Report = None,
) -> None:
    """Tabulate held-out perplexity and coherence over a range of K."""
    import numpy as np

    from newscnn.corpus.splits import split

    models = [sampling.lda(count, shared) for count in parse_range(topics)]
    shared.check_output(report, text, sampling.stop_words, sampling.user_dict)
    if report:
        from newscnn.evaluation.report import write_topic_choice
    corpus, _ = sampling.read(text, shared)
    kept, held = map(corpus.select, split(corpus, np.zeros(len(corpus)), 0.1, shared.seed))
    if not len(held):
        raise UserError(f"{text}: too few documents to hold a tenth out")
    rows = []
    print("topics\tperplexity\tcoherence")
    for model in models:
        lda = replace(model).fit(kept)
        rows.append((lda.num_topics, lda.perplexity(held), float(lda.coherence(corpus).mean())))
        print("{}\t{:.1f}\t{:.4f}".format(*rows[-1]), flush=True)
    if report:
        write_topic_choice(report, rows)


def parse_range(text: str) -> range | list[int]:
    try:
        if ":" not in text:
            return [int(count) for count in text.split(",")]
        first, last, step = map(int, text.split(":"))
        if counts := range(first, last + 1, step):
            return counts
    except ValueError:
        pass
    raise UserError(f"--topics takes numbers such as 20,40,80 or 20:120:20, not {text!r}")
