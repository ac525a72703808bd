"""Reading and tokenizing a Chinese file, beside rjieba alone on the same cores.

    python benchmarks/tokenizing.py DATA

rjieba alone gets texts that are already in memory, and its tokens are thrown away. It is timed
both ways: `cut`, and `tag`, which the part-of-speech filter would otherwise need.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from common import WORKERS, header, medians, print_machine, process, row, seconds

from newscnn.corpus.reading import read_labelled
from newscnn.corpus.tokenizer import Tokenizer

OURS = """import sys; from newscnn.corpus.reading import read_labelled
from newscnn.corpus.tokenizer import Tokenizer
Tokenizer().encode(d.text for d in read_labelled(sys.argv[1]))"""


def segment(function: str, texts: list[str]) -> int:
    import rjieba

    return sum(map(len, map(getattr(rjieba, function), texts)))


def alone(function: str, texts: list[str]) -> None:
    with ProcessPoolExecutor(WORKERS) as pool:
        list(pool.map(partial(segment, function), (texts[n::WORKERS] for n in range(WORKERS))))


if __name__ == "__main__":
    print_machine("rjieba")
    texts = [document.text for document in read_labelled(sys.argv[1])]
    jobs = (
        lambda: Tokenizer().encode(document.text for document in read_labelled(sys.argv[1])),
        *(partial(alone, function, texts) for function in ("cut", "tag")),
    )
    ours, cut, tag = medians(*(partial(seconds, job) for job in jobs))
    header("newscnn, s", "peak MB", "rjieba.cut, s", "ratio", "rjieba.tag, s", "ratio")
    row(
        ours,
        process([sys.executable, "-c", OURS, sys.argv[1]])[1],
        cut,
        ours / cut,
        tag,
        ours / tag,
    )
