"""Turn a publisher's download into train.tsv, dev.tsv and test.tsv.

    python benchmarks/make_splits.py DATA FOLDER [--test DATA] [--encoding NAME] [--seed N]

Empty texts and exact duplicates are dropped. The split is stratified, 70/10/20. With the
publisher's own test set in --test, a tenth of DATA becomes dev.
"""

import argparse
from pathlib import Path

import numpy as np
from newscnn.corpus.labelled import Labelled

from newscnn.corpus.corpus import Corpus
from newscnn.corpus.reading import ReadOptions, read_labelled

Rows = list[tuple[str, str]]


def divide(rows: Rows, share: float, seed: int) -> list[Rows]:
    corpus, labels = Corpus.of([text] for text, _ in rows), np.array([label for _, label in rows])
    return [[rows[n] for n in side] for side in Labelled(corpus, labels).split(share, seed)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--test")
    parser.add_argument("--encoding", default="utf-8")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    def read(path: str) -> dict[str, str]:
        documents = read_labelled(path, ReadOptions(options.encoding, "replace"))
        return {text: d.label for d in documents if (text := " ".join(d.text.split()))}

    test = read(options.test) if options.test else {}
    rows = [row for row in read(options.data).items() if row[0] not in test]
    rows, test_rows = (rows, list(test.items())) if test else divide(rows, 0.2, options.seed)
    parts = [*divide(rows, 0.1 if test else 0.125, options.seed), test_rows]
    options.folder.mkdir(parents=True)
    for name, part in zip(("train", "dev", "test"), parts, strict=True):
        order = np.random.default_rng(options.seed).permutation(len(part))
        lines = "".join(f"{part[n][1]}\t{part[n][0]}\n" for n in order)
        (options.folder / f"{name}.tsv").write_text(lines, "utf-8")
        print(f"{name}: {len(part):,} documents")


if __name__ == "__main__":
    main()
