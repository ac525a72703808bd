"""word2vec beside gensim's, with the same vocabulary, subsampling, window, rate and negatives.

    python benchmarks/word_vectors.py TASK TEXT [--tests FOLDER]

TEXT has one document a line, with spaces between its words. gensim runs in its `corpus_file` mode,
which the `modes` task shows to be no slower than its iterable one. Training time leaves out
reading the text and building the vocabulary, on both sides.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import gensim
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
GENSIM_JOB = """import sys; from gensim.models import Word2Vec
Word2Vec(corpus_file=sys.argv[1], workers=int(sys.argv[3])).wv.save_word2vec_format(sys.argv[2])"""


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

    def race(self, name: str, **settings: Any) -> None:
        runs = (lambda run=run: run(epochs=1, **settings)[0] for run in (self.ours, self.gensim))
        ours, theirs = medians(*runs)
        row(name, *(len(self.corpus.ids) / 1e6 / s for s in (ours, theirs)), theirs / ours)

    def speed(self) -> None:
        header("million tokens a second", *SIDES)
        for name, mode in MODES.items():
            self.race(name, **mode)

    def changes(self) -> None:
        header("million tokens a second", *SIDES)
        changes = [{"vector_size": 50}, {"vector_size": 300}, {"workers": 1}]
        for name in list(MODES)[::3]:
            for change in [{}] if self.options.unchanged else changes:
                self.race(f"{name} {change or ''}", **MODES[name], **change)

    def modes(self) -> None:
        header("gensim, seconds", "corpus_file", "iterable")
        for name in list(MODES)[::3]:
            run = partial(self.gensim, epochs=1, **MODES[name])
            row(name, *medians(lambda run=run: run()[0], lambda run=run: run(iterable=True)[0]))

    def quality(self) -> None:
        header("5 epochs", "tool", "seconds", "analogies", "WordSim-353", "SimLex-999")
        for name, mode in MODES.items():
            for tool in ("ours", "gensim") if name.startswith(self.options.mode) else ():
                self.score(name, tool, *getattr(self, tool)(**mode))

    def glove(self) -> None:
        header("15 epochs", "tool", "seconds", "analogies", "WordSim-353", "SimLex-999")
        model = GloVe()
        self.score("GloVe", "ours", seconds(lambda: model.fit(self.corpus)), model.wv)

    def score(self, name: str, tool: str, took: float, wv: WordVectors) -> None:
        tests = self.options.tests
        pairs = (
            wv.evaluate_word_pairs(tests / f)[1][0] for f in ("wordsim353.tsv", "simlex999.txt")
        )
        row(name, tool, took, wv.evaluate_word_analogies(tests / "questions-words.txt")[0], *pairs)

    def process(self) -> None:
        out = self.scratch / "vectors.txt"
        ours = [*NEWSCNN, "vectors", "train", self.path, "--out", out, "--tokenizer", "whitespace"]
        theirs = [sys.executable, "-c", GENSIM_JOB, self.path, out, WORKERS]
        rounds = [[process(ours), process(theirs)] for _ in range(3)]
        header("text file to vector file", *SIDES)
        for column, name in enumerate(("seconds", "peak MB")):
            a, b = (sorted(r[side][column] for r in rounds)[1] for side in (0, 1))
            row(name, a, b, b / a)
        tiny = "from newscnn.wordvec import Word2Vec; Word2Vec(min_count=1).fit([['a', 'b']])"
        empty_cache = os.environ | {"NUMBA_CACHE_DIR": str(self.scratch)}
        start = partial(subprocess.run, [sys.executable, "-c", tiny], env=empty_cache, check=True)
        print(f"\nCompiling, on the first run only: {seconds(start) - seconds(start):.1f} s")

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
    tasks = ["speed", "changes", "modes", "quality", "glove", "process", "queries"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", choices=tasks)
    parser.add_argument("text", type=Path)
    parser.add_argument("--tokens", type=int, help="use only the start of the text")
    parser.add_argument("--unchanged", action="store_true", help="changes: the usual settings")
    parser.add_argument("--tests", type=Path, help="holds questions-words.txt and the word pairs")
    parser.add_argument("--mode", default="", help="quality: only modes whose names start so")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print_machine("gensim")
    with tempfile.TemporaryDirectory() as folder:
        getattr(Bench(arguments, Path(folder)), arguments.task)()
