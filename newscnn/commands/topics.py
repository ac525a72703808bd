"""`topics train`, `show`, `infer` and `choose`."""

from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from newscnn.classifier.recipes import Recipe
from newscnn.commands.options import Model, Out, Report, Shared, StopWords, Text, UserDict, option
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
    keep: Annotated[str, option("WHICH", "all, words, no-stop-words or content.")] = "no-stop-words"
    stop_words: StopWords = None
    user_dict: UserDict = None

    def lda(self, topics: int, shared: Shared) -> "LDA":
        from newscnn.topics import LDA

        priors = self.alpha, self.beta
        return LDA(topics, *priors, self.iterations, self.min_count, shared.seed, shared.workers)

    def read(self, text: str, shared: Shared) -> tuple["Corpus", "Tokenizer"]:
        from newscnn.classifier.preprocessing import kept_tokens

        recipe, own = Recipe(tokens=self.keep), shared.words(self.stop_words)
        corpus, tokenizer = shared.unlabelled(text, shared.new_tokenizer(self.user_dict))
        lang = str(tokenizer.lang)
        corpus = kept_tokens(corpus, recipe, lang, own)
        log.info(f"{text}: {len(corpus):,} documents, {len(corpus.ids):,} tokens, language {lang}")
        return corpus, tokenizer


def train(
    text: Text,
    out: Out,
    sampling: Sampling,
    shared: Shared,
    topics: Annotated[int, option("K", "The number of topics.")] = 80,
) -> None:
    """Find topics, and print their top words."""
    from newscnn.archive import save_parts

    lda = sampling.lda(topics, shared)
    shared.check_output(out, text, sampling.stop_words, sampling.user_dict)
    corpus, tokenizer = sampling.read(text, shared)
    save_parts(
        out, {"topics": lda.fit(corpus).to_part(), "tokenizer": {"settings": asdict(tokenizer)}}
    )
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
    from newscnn.archive import open_parts
    from newscnn.corpus.tokenizer import Tokenizer
    from newscnn.topics import LDA

    check_range("--top", 1 if top is None else top, 1, 10**9)
    lda, tokenizer = LDA.load(model), shared.new_tokenizer()
    lda.workers = shared.workers
    with open_parts(model, ["tokenizer"]) as parts:
        if "tokenizer" in parts:  # a model saved from Python was given tokens, and has none
            shared.check_tokenizer(tokenizer := Tokenizer(**parts["tokenizer"]["settings"]))
    for corpus, _ in tokenizer.stream((d.text for d in shared.texts(text)), shared.workers):
        for theta in lda.transform(corpus):
            if top is None:
                print("\t".join(f"{share:.6f}" for share in theta.tolist()))
            else:
                print(
                    *(f"{k}:{theta[k]:.4f}" for k in (-theta).argsort(kind="stable")[:top]),
                    sep="\t",
                )


def choose(
    text: Text,
    sampling: Sampling,
    shared: Shared,
    topics: Annotated[str, option("K,K...", "Or FIRST:LAST:STEP.")] = "20:120:20",
    report: Report = None,
) -> None:
    """Tabulate held-out perplexity and coherence over a range of K."""
    import numpy as np

    from newscnn.classifier.preprocessing import split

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
