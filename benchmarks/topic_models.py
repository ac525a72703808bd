"""LDA beside tomotopy's and gensim's, with the same tokens, priors and number of threads.

    python benchmarks/topic_models.py TASK CORPUS_FOLDER

The tokens are the training split's content words that occur five times or more. One evaluator,
`newscnn.topics.scores.perplexity`, scores every tool's topics on the dev split.
"""

import argparse
import sys
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from common import (
    NEWSCNN,
    WORKERS,
    header,
    medians,
    print_machine,
    process,
    read_split,
    row,
    seconds,
)

from newscnn.corpus.filtering import Filter
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.corpus.vocabulary import Vocabulary
from newscnn.kernels.rows import Rows
from newscnn.topics import LDA
from newscnn.topics.inference import infer, word_probabilities
from newscnn.topics.scores import perplexity

BETA, TIMED, FULL = 0.01, 10, 100  # sweeps
TOMOTOPY_JOB = """import sys, tomotopy
topics, sweeps, workers = map(int, sys.argv[3:])
model = tomotopy.LDAModel(k=topics, alpha=50 / topics, eta=0.01, seed=1)
model.optim_interval = 0
for line in open(sys.argv[1], encoding="utf-8"):
    model.add_doc(line.split())
model.train(sweeps, workers=workers)
model.save(sys.argv[2], full=False)"""


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, tokenizer, splits = options, Tokenizer(), []
        for split in ("train", "dev"):
            corpus, tokenizer = tokenizer.encode(read_split(options.folder, split)[0], workers=1)
            splits.append(Filter("content").settled(tokenizer.lang)(corpus))
        train, dev = (split.within(splits[0].trimmed(5).vocabulary) for split in splits)
        self.train, dev = (c.select(np.flatnonzero(c.lengths)) for c in (train, dev))
        self.dev = dev.within(self.train.vocabulary)
        LDA(options.topics[0], iterations=1).fit([["a"]]).transform([["a"]])  # compile

    def tomotopy(self, topics: int, workers: int = WORKERS) -> Any:
        import tomotopy

        model = tomotopy.LDAModel(k=topics, alpha=50 / topics, eta=BETA, seed=1)
        model.optim_interval = 0
        for words in self.train:
            model.add_doc(words)
        model.train(0, workers=workers)
        return model

    def rows(self, topic_word: Any, words: Any) -> Rows:
        order = Vocabulary(list(words)).ids(self.train.vocabulary.words)
        return Rows.of(np.asarray(topic_word).T[order])

    def perplexity(self, phi: Rows, topics: int) -> float:
        return perplexity(self.dev, phi, topics, 50 / topics, WORKERS)

    def quality(self, phi: Rows, theta: Any, topics: int) -> str:
        fit = np.log(word_probabilities(self.train, np.asarray(theta), phi)).mean(dtype=float)
        return f"{fit:.4f}, {self.perplexity(phi, topics):.0f}"

    def sweeps(self) -> None:
        """Speed over the last three stretches of ten sweeps, taken in turn; quality at the end."""
        print(f"{len(self.train.ids):,} tokens; quality is log-likelihood a token, then perplexity")
        header("million tokens a second", "newscnn", "tomotopy", "ratio", "our quality", "theirs")
        for topics, workers in product(self.options.topics, self.options.workers):
            self.race(topics, workers)

    def race(self, topics: int, workers: int) -> None:
        rival, stretches, marks = self.tomotopy(topics, workers), [], [time.perf_counter()]

        def take_turns(_: LDA) -> None:
            marks.append(time.perf_counter())
            if len(marks) > TIMED:
                theirs = seconds(lambda: rival.train(TIMED, workers=workers))
                stretches.append((marks[-1] - marks[0], theirs))
                marks[:] = [time.perf_counter()]

        lda = LDA(topics, iterations=FULL, workers=workers).fit(self.train, take_turns)
        ours, theirs = TIMED * len(self.train.ids) / 1e6 / np.median(stretches[-3:], axis=0)
        phi = self.rows(list(map(rival.get_topic_word_dist, range(topics))), rival.used_vocabs)
        row(
            f"K = {topics}, {workers} workers",
            *(ours, theirs, ours / theirs),
            self.quality(self.rows(lda.topic_word_, lda.words_), lda.doc_topic_, topics),
            self.quality(phi, [document.get_topic_dist() for document in rival.docs], topics),
        )

    def gensim(self) -> None:
        """Time to the perplexity of LdaMulticore's ten passes, our set-up included."""
        from gensim.matutils import Sparse2Corpus
        from gensim.models import LdaMulticore

        topics, words = self.options.topics[0], self.train.vocabulary.words
        bags, start = list(Sparse2Corpus(self.train.matrix().T)), time.perf_counter()
        priors = {"alpha": [50 / topics] * topics, "eta": BETA}
        rival = LdaMulticore(bags, topics, dict(enumerate(words)), WORKERS, passes=10, **priors)
        theirs = time.perf_counter() - start
        goal, scores = self.perplexity(self.rows(rival.get_topics(), words), topics), []
        LDA(topics, iterations=FULL).fit(
            self.train, lambda lda: scores.append(lda.perplexity(self.dev))
        )
        sweeps = next(n for n, score in enumerate(scores, 1) if score <= goal)
        (ours,) = medians(lambda: seconds(lambda: LDA(topics, iterations=sweeps).fit(self.train)))
        header("perplexity", "our sweeps", "newscnn, s", "gensim, s", "ratio")
        row(goal, sweeps, ours, theirs, theirs / ours)

    def inference(self) -> None:
        """Our expected counts against tomotopy's sampling, on the same topics and texts."""
        topics = self.options.topics[0]
        (rival := self.tomotopy(topics)).train(FULL, workers=WORKERS)
        phi = self.rows(list(map(rival.get_topic_word_dist, range(topics))), rival.used_vocabs)
        scored = self.dev.positions() % 2 == 1
        shown, hidden = self.dev.keep(~scored), self.dev.keep(scored)
        documents = [rival.make_doc(words) for words in shown]
        jobs = {
            "newscnn": lambda: infer(shown, phi, topics, 50 / topics, WORKERS),
            "tomotopy": lambda: rival.infer(documents, 30, workers=WORKERS)[0],
        }
        header("30 steps", "seconds", "perplexity of the other halves")
        for name, job in jobs.items():
            logs = np.log(word_probabilities(hidden, np.asarray(job()), phi))
            row(name, *medians(partial(seconds, job)), float(np.exp(-logs.mean())))

    def processes(self) -> None:
        """Whole processes, from a file of tokens to a saved model. Memory is less the imports'."""
        imports = (f"import {name}" for name in ("newscnn.topics", "tomotopy"))
        bare = [process([sys.executable, "-c", code])[1] for code in imports]
        header("seconds", "newscnn", "tomotopy", "ratio", "our MB", "theirs")
        with tempfile.TemporaryDirectory() as scratch:
            text, out, sweeps = Path(scratch, "text"), Path(scratch, "model"), self.options.sweeps
            text.write_text("".join(" ".join(words) + "\n" for words in self.train), "utf-8")
            for topics in self.options.topics:
                ours = [
                    *NEWSCNN,
                    "topics",
                    "train",
                    text,
                    "--out",
                    out,
                    "--tokenizer",
                    "whitespace",
                ]
                ours += ["--format", "lines", "--keep", "all", "--numbers", "--max-share", 1]
                ours += ["--topics", topics, "--alpha", 50 / topics, "--iterations", sweeps]
                theirs = [sys.executable, "-c", TOMOTOPY_JOB, text, out, topics, sweeps, WORKERS]
                LDA(topics, iterations=1).fit(self.train)  # compile
                rounds = [[process(ours), process(theirs)] for _ in range(3)]
                (a, our_peak), (b, peak) = np.median(rounds, axis=0).tolist()
                row(f"K = {topics}", a, b, b / a, round(our_peak - bare[0]), round(peak - bare[1]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("task", choices=["sweeps", "gensim", "inference", "processes"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--topics", type=int, nargs="+", default=[80])
    parser.add_argument("--workers", type=int, nargs="+", default=[WORKERS], help="for sweeps")
    parser.add_argument("--sweeps", type=int, default=200)
    arguments = parser.parse_args()
    print_machine("tomotopy", "gensim")
    getattr(Bench(arguments), arguments.task)()
