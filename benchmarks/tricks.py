"""What each speed trick buys: the same job with the trick, and with it patched out.

    python benchmarks/tricks.py DATA [--only WORD...]

DATA is a labelled file. Each side runs in its own process, with kernels compiled for it, and is
timed on its last epoch or sweeps. The result is a ratio of medians over three turns.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import islice

import numpy as np
from common import header, medians, print_machine, row

from newscnn import Classifier, heap
from newscnn.cnn import batches
from newscnn.corpus.reading import read_labelled
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.kernels.compiling import inline
from newscnn.topics import LDA, gibbs, sampler
from newscnn.wordvec import GloVe, Word2Vec, glove, tricks, word2vec_kernel

DOCUMENTS = 4000


@inline
def no_prefetch(rows, index):
    pass


@inline
def exact_logistic(z):
    return np.float32(1) / (np.float32(1) + np.exp(z)), np.log1p(np.exp(-z))


MODELS = {
    "CBOW-hs": Word2Vec(hs=1, negative=0, epochs=2),
    "CBOW-ns": Word2Vec(epochs=2),
    "skip-gram-ns": Word2Vec(sg=1, epochs=2),
    "GloVe": GloVe(epochs=2),
    "LDA": LDA(iterations=30),
    "textcnn": Classifier("textcnn", epochs=2, vectors="random"),
}
# The trick, the model, and the module's name that is given another value to turn the trick off.
TRICKS = [
    *(("hot rows", name, tricks, "HOT_ROWS", 0) for name in list(MODELS)[:3]),
    *(("fetching ahead", n, tricks, "prefetch", no_prefetch) for n in list(MODELS)[:3]),
    *(("sigmoid table", n, word2vec_kernel, "logistic", exact_logistic) for n in list(MODELS)[:3]),
    ("fetching ahead", "GloVe", glove, "prefetch", no_prefetch),
    ("groups of 16", "LDA", sampler, "GROUP", 1),
    ("fetching ahead", "LDA", gibbs, "prefetch", no_prefetch),
    ("threads", "LDA", MODELS["LDA"], "workers", 1),
    ("length groups", "textcnn", batches, "SHAPE_COST", np.inf),
    ("reusing memory", "textcnn", heap, "_set", lambda options: None),
]


def time_one(data: str, trick: int, off: bool) -> float:
    _, name, *patch = TRICKS[trick]
    if off:
        setattr(*patch)
    heap.use_one_heap()  # as the command line does
    texts, labels, *_ = zip(*islice(read_labelled(data), DOCUMENTS), strict=True)
    corpus, times = Tokenizer().encode(texts)[0], []
    given = (corpus, labels) if name == "textcnn" else (corpus,)
    MODELS[name].fit(*given, callback=lambda _: times.append(time.perf_counter()))
    return times[-1] - times[(len(times) - 1) // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data")
    parser.add_argument("--only", nargs="+", default=[""], help="models that start so")
    parser.add_argument("--run", nargs=2, type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.run:
        print(time_one(options.data, *options.run))
        return

    def measure(trick: int, off: int) -> float:
        cache = {"NUMBA_CACHE_DIR": os.path.join(folder, str(off and trick + 1))}
        command = [sys.executable, __file__, options.data, "--run", str(trick), str(off)]
        return float(subprocess.check_output(command, env=os.environ | cache))

    print_machine("keras")
    header("trick", "model", "seconds with", "without", "ratio")
    with tempfile.TemporaryDirectory() as folder:
        for trick, (name, model, *_) in enumerate(TRICKS):
            if model.startswith(tuple(options.only)):
                on, off = medians(*(partial(measure, trick, off) for off in (0, 1)))
                row(name, model, on, off, off / on)


if __name__ == "__main__":
    main()
