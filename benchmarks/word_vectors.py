"""word2vec beside gensim's, with the same vocabulary, subsampling, window and negatives.

    python benchmarks/word_vectors.py TASK TEXT [--tests FOLDER]

TEXT has one document a line, with spaces between its words. gensim runs in its `corpus_file` mode,
which the `modes` task shows to be no slower than its iterable one. Only `speed` times whole
processes; the other tasks leave out reading the text and building the vocabulary, on both sides.
"""

import argparse
import json
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import gensim
import numpy as np
from common import NEWSCNN, WORKERS, header, medians, print_machine, process, row, seconds

from newscnn.corpus.tokenizer import Tokenizer
from newscnn.wordvec import GloVe, Word2Vec, WordVectors

MODES = {
    "CBOW, hierarchical softmax": {"sg": 0, "hs": 1, "negative": 0},
    "CBOW, 5 negatives": {"sg": 0, "hs": 0, "negative": 5},
    "skip-gram, hierarchical softmax": {"sg": 1, "hs": 1, "negative": 0},
    "skip-gram, 5 negatives": {"sg": 1, "hs": 0, "negative": 5},
}
SIDES = ("newscnn", "gensim", "ratio")
GENSIM_JOB = """import json, sys; from gensim.models import Word2Vec
Word2Vec(corpus_file=sys.argv[1], **json.loads(sys.argv[3])).wv.save_word2vec_format(sys.argv[2])"""
RATE = 0.025


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch, self.path = options, scratch, str(options.text)
        with open(self.path, encoding="utf-8") as lines:
            self.corpus = Tokenizer(name="whitespace").encode(lines)[0]
        if options.tokens:
            self.corpus, self.path = (
                next(self.corpus.batches(options.tokens)),
                str(scratch / "text"),
            )
            Path(self.path).write_text("".join(" ".join(d) + "\n" for d in self.corpus), "utf-8")
        print(f"{len(self.corpus.ids):,} tokens")

    def ours(self, **settings: Any) -> tuple[float, WordVectors]:
        model = Word2Vec(seed=self.options.seed, **settings)
        Word2Vec(**settings | {"min_count": 1, "epochs": 1}).fit([["a", "b"]])  # compile
        return seconds(lambda: model.fit(self.corpus)), model.wv

    def gensim(self, iterable: bool = False, **settings: Any) -> tuple[float, WordVectors]:
        model = gensim.models.Word2Vec(seed=self.options.seed, **{"workers": WORKERS} | settings)
        text = {"corpus_iterable": list(self.corpus)} if iterable else {"corpus_file": self.path}
        model.build_vocab(**text)
        sizes = {"total_words": model.corpus_total_words, "total_examples": model.corpus_count}
        took = seconds(lambda: model.train(**text, **sizes, epochs=model.epochs))
        return took, WordVectors(model.wv.index_to_key, model.wv.vectors)

    def modes(self) -> None:
        header("gensim, seconds", "corpus_file", "iterable")
        for name in list(MODES)[::3]:
            run = partial(self.gensim, epochs=1, **MODES[name])
            row(name, *medians(lambda run=run: run()[0], lambda run=run: run(iterable=True)[0]))

    def quality(self) -> None:
        """Each tool at its own default rate."""
        header("mode", "tool", "seconds", "analogies", "WordSim-353", "SimLex-999")
        for (name, mode), epochs in product(self.modes_asked(), (2, 5)):
            for tool in self.options.tools:
                self.score(
                    f"{name}, {epochs} epochs", tool, *getattr(self, tool)(epochs=epochs, **mode)
                )

    def cores(self) -> None:
        """Two epochs on each number of workers, with each tool at its own default rate."""
        header("mode", "workers", *SIDES, "our analogies", "gensim's")
        for (name, mode), workers in product(self.modes_asked(), self.options.workers):
            settings = mode | {"epochs": 2, "workers": workers}
            (a, ours), (b, theirs) = self.ours(**settings), self.gensim(**settings)
            row(name, workers, a, b, b / a, self.analogies(ours), self.analogies(theirs))

    def equal(self) -> None:
        """The fewest epochs that reach gensim's analogy score after five, both at gensim's rate."""
        header("mode", "gensim's score", "its seconds", "our epochs", "our seconds", "ratio")
        for name, mode in self.modes_asked():
            theirs, wv = self.gensim(alpha=RATE, **mode)
            for epochs in range(3, 21):
                ours, own = self.ours(alpha=RATE, epochs=epochs, **mode)
                if self.analogies(own) >= self.analogies(wv):
                    break
            row(name, self.analogies(wv), theirs, epochs, ours, theirs / ours)

    def modes_asked(self) -> list[tuple[str, dict[str, int]]]:
        return [(name, mode) for name, mode in MODES.items() if name.startswith(self.options.mode)]

    def analogies(self, wv: WordVectors) -> float:
        return wv.evaluate_word_analogies(self.options.tests / "questions-words.txt", 30_000)[0]

    def glove(self) -> None:
        header("15 epochs", "tool", "seconds", "analogies", "WordSim-353", "SimLex-999")
        model = GloVe()
        self.score("GloVe", "ours", seconds(lambda: model.fit(self.corpus)), model.wv)

    def score(self, name: str, tool: str, took: float, wv: WordVectors) -> None:
        tests = self.options.tests
        pairs = (
            wv.evaluate_word_pairs(tests / f)[1][0] for f in ("wordsim353.tsv", "simlex999.txt")
        )
        row(name, tool, took, self.analogies(wv), *pairs)

    def speed(self) -> None:
        """Whole processes, from text file to vector file, for five epochs at one rate."""
        out, imports = self.scratch / "vectors.txt", ("newscnn.wordvec.word2vec", "gensim.models")
        bare = [process([sys.executable, "-c", f"import {name}"])[1] for name in imports]
        header("seconds; MB less the imports'", *SIDES, "our MB", "gensim's")
        for size, (name, mode) in product(self.options.sizes, self.modes_asked()):
            ours = [
                *NEWSCNN,
                "vectors",
                "train",
                self.path,
                "--out",
                out,
                "--tokenizer",
                "whitespace",
            ]
            ours += ["--method", "skipgram" if mode["sg"] else "cbow", "--dim", size]
            ours += ["--loss", "hs" if mode["hs"] else "ns", "--alpha", RATE]
            settings = mode | {"vector_size": size, "alpha": RATE, "workers": WORKERS}
            theirs = [sys.executable, "-c", GENSIM_JOB, self.path, out, json.dumps(settings)]
            Word2Vec(vector_size=size, min_count=1, **mode).fit([["a", "b"]])  # compile
            rounds = [[process(ours), process(theirs)] for _ in range(self.options.runs)]
            (a, our_peak), (b, peak) = np.median(rounds, axis=0).tolist()
            row(f"{name}, {size}", a, b, b / a, round(our_peak - bare[0]), round(peak - bare[1]))

    def queries(self) -> None:
        ours = self.ours(epochs=1)[1]
        files = {"text": (self.scratch / "v.txt", False), "binary": (self.scratch / "v.bin", True)}
        ours.save_word2vec_format(files["binary"][0])
        theirs = gensim.models.KeyedVectors.load_word2vec_format(files["binary"][0], binary=True)
        questions = self.options.tests / "questions-words.txt"
        jobs = {
            "most_similar, 500 words": lambda wv: [
                wv.most_similar(w) for w in ours.index_to_key[:500]
            ],
            "analogy evaluation": lambda wv: wv.evaluate_word_analogies(questions),
        }
        for kind, (path, binary) in files.items():
            jobs[f"save, {kind}"] = lambda wv, p=path, b=binary: wv.save_word2vec_format(
                p, binary=b
            )
            jobs[f"load, {kind}"] = lambda wv, p=path, b=binary: wv.load_word2vec_format(
                p, binary=b
            )
        header("seconds", *SIDES)
        for name, job in jobs.items():
            a, b = medians(*(partial(seconds, partial(job, wv)) for wv in (ours, theirs)))
            row(name, a, b, b / a)


if __name__ == "__main__":
    tasks = ["speed", "quality", "cores", "equal", "modes", "glove", "queries"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", choices=tasks)
    parser.add_argument("text", type=Path)
    parser.add_argument("--tokens", type=int, help="use only the start of the text")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 300])
    parser.add_argument("--workers", type=int, nargs="+", default=[2, 4, 8, 16], help="for cores")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--tools", nargs="+", default=["ours", "gensim"])
    parser.add_argument("--tests", type=Path, help="holds questions-words.txt and the word pairs")
    parser.add_argument("--mode", default="", help="only modes whose names start so")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print_machine("gensim")
    with tempfile.TemporaryDirectory() as folder:
        getattr(Bench(arguments, Path(folder)), arguments.task)()
