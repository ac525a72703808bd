"""`topics train`, `show`, `infer` and `choose`."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from newscnn.commands.options import (
    Keep,
    Model,
    Out,
    Report,
    Shared,
    StopWords,
    Text,
    UserDict,
    option,
)
from newscnn.errors import UserError, check_range
from newscnn.progress import log

if TYPE_CHECKING:
    from newscnn.corpus.corpus import Corpus
    from newscnn.corpus.tokenizer import Tokenizer
    from newscnn.topics import LDA


@dataclass
class Sampling:
    """The options that `train` and `choose` share."""

    iterations: Annotated[int, option("N", "Sweeps of the sampler.")] = 1000
    alpha: Annotated[float | None, option("A", "The documents' prior. Default: 50/K.")] = None
    beta: Annotated[float, option("B", "The topics' prior.")] = 0.01
    min_count: Annotated[int, option("N", "Drop rarer words.")] = 1
    keep: Keep = "no-stop-words"
    stop_words: StopWords = None
    user_dict: UserDict = None

    def lda(self, topics: int, shared: Shared) -> "LDA":
        from newscnn.topics import LDA

        priors = self.alpha, self.beta
        return LDA(topics, *priors, self.iterations, self.min_count, shared.seed, shared.workers)

    def read(self, text: str, shared: Shared) -> tuple["Corpus", "Tokenizer"]:
        from newscnn.corpus.filtering import Filter

        wanted = Filter(self.keep, shared.words(self.stop_words))
        return shared.unlabelled(text, shared.new_tokenizer(self.user_dict), wanted)


def train(
    text: Text,
    out: Out,
    sampling: Sampling,
    shared: Shared,
    topics: Annotated[int, option("K", "The number of topics.")] = 80,
) -> None:
    """Find topics, and print their top words."""
    from newscnn.storage.archive import save_parts

    lda = sampling.lda(topics, shared)
    shared.check_output(out, text, sampling.stop_words, sampling.user_dict)
    corpus, tokenizer = sampling.read(text, shared)
    lda.fit(corpus)
    save_parts(out, {"topics": lda.to_part(), "tokenizer": tokenizer.to_part()})
    log.info(f"saved {out}")
    print_topics(lda, 10)


def show(model: Model, top: Annotated[int, option("N", "Words for each topic.")] = 10) -> None:
    """Print each topic's number, share of the tokens and top words."""
    from newscnn.topics import LDA

    check_range("--top", top, 1, 10**9)
    print_topics(LDA.load(model), top)


def print_topics(lda: "LDA", top: int) -> None:
    sizes = lda.counts_.sum(axis=0)
    for topic, words in enumerate(lda.top_words(top)):
        print(f"{topic}\t{sizes[topic] / sizes.sum():.4f}\t{' '.join(words)}")


def infer(
    model: Model,
    shared: Shared,
    text: Annotated[str, Argument(metavar="TEXT", help="A file, folder or page.")] = "-",
    top: Annotated[int | None, option("N", "Only the N largest, as topic:share.")] = None,
) -> None:
    """Print each document's share of every topic, on one line."""
    from newscnn.corpus.tokenizer import Tokenizer
    from newscnn.storage.archive import open_parts
    from newscnn.topics import LDA

    check_range("--top", 1 if top is None else top, 1, 10**9)
    tokenizer = shared.new_tokenizer()
    with open_parts(model, ["topics", "tokenizer"]) as parts:
        lda = LDA.from_parts(parts)
        if "tokenizer" in parts:  # a model saved from Python was given tokens, and has none
            shared.check_tokenizer(tokenizer := Tokenizer.from_parts(parts))
    lda.workers, every_share = shared.workers, "\t".join(["%.6f"] * lda.num_topics)
    batches, tokenizer = tokenizer.batches(d.text for d in shared.texts(text))
    for theta in chain.from_iterable(map(lda.transform, tokenizer.stream(batches, shared.workers))):
        if top is None:
            print(every_share % tuple(theta.tolist()))
        else:
            print("\t".join(f"{k}:{theta[k]:.4f}" for k in (-theta).argsort(kind="stable")[:top]))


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
