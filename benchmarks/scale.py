"""Time and peak memory on a corpus, and on one ten times its size.

    python benchmarks/scale.py DATA [--copies N]

DATA holds label<TAB>text lines. In each further copy, every 50th character is swapped for a
random one from the same text, so that the documents differ and the vocabulary keeps growing.
"""

import argparse
import os
import tempfile

import numpy as np
from common import NEWSCNN, header, print_machine, process, row

from newscnn.corpus.reading import read_labelled

ONE_PASS = "--set epochs=1 --set vector_epochs=1 --set sweeps=1"
JOBS = [
    "vectors train DATA --epochs 1 --out v.bin",
    "topics train DATA --iterations 1 --out topics",
    f"train DATA {ONE_PASS} --out model",
    "predict model DATA",
]


def write(path: str, documents: list, copies: int) -> None:
    rng = np.random.default_rng(0)
    with open(path, "w", encoding="utf-8") as file:
        for copy in range(copies):
            for text, label, *_ in documents:
                letters = np.frombuffer(text.encode("utf-32-le"), np.uint32).copy()
                if copy and text:
                    letters[copy::50] = rng.choice(letters, len(letters[copy::50]))
                print(label, letters.tobytes().decode("utf-32-le"), sep="\t", file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data")
    parser.add_argument("--copies", type=int, default=10)
    options = parser.parse_args()
    print_machine("keras")
    documents = list(read_labelled(options.data))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write("small.tsv", documents, 1)
        write("large.tsv", documents, options.copies)
        header("newscnn ...", "seconds", "MB", f"{options.copies}x: seconds", "MB", "time ratio")
        files = "small.tsv", "large.tsv"
        for job in JOBS:
            small, large = (process([*NEWSCNN, *job.replace("DATA", f).split()]) for f in files)
            row(f"`{job.partition(' DATA')[0]}`", *small, *large, large[0] / small[0])


if __name__ == "__main__":
    main()
