"""Learning from few labels, and the order in which `newscnn label` asks for review.

    python benchmarks/few_labels.py TASK CORPUS_FOLDER... [--recipe NAME] [--split dev|test]

accuracy   so many labels a class. Draw 0 takes each class's first, and the others take any. The
           rest of the first 1,500 lines is unlabelled text; the first 1,500 of the split are scored
wrong      150 labels, 15 of them wrong: how many of those the first 20 labelled rows hold
asking     the gain from labelling the next 100 rows in review order, and 100 random rows
time       `newscnn label` on 3,000 rows, 150 of them labelled, as a whole process
"""

import argparse
import csv
import json
import tempfile
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from common import NEWSCNN, header, medians, print_machine, process, read_split, row
from scipy.stats import binomtest

from newscnn import Classifier, cli

POOL = 1500


def draw(labels: list[str], each: int, number: int) -> list[int]:
    order = np.random.default_rng(number).permutation(len(labels)) if number else range(len(labels))
    taken, rows = Counter[str](), []
    for n in order:
        taken[labels[n]] += 1
        if taken[labels[n]] <= each:
            rows.append(int(n))
    return sorted(rows)


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path, scratch: Path) -> None:
        self.options, self.name, self.scratch = options, folder.name, scratch
        self.texts, self.labels = read_split(folder, "train")
        self.scored = [part[:POOL] for part in read_split(folder, options.split)]
        self.size = min(POOL, len(self.texts))

    def fit(self, rows: list[int]) -> Classifier:
        rest = [self.texts[n] for n in sorted(set(range(self.size)) - set(rows))]
        known = ([part[n] for n in rows] for part in (self.texts, self.labels))
        return Classifier(self.options.recipe).fit(*known, unlabelled=rest)

    def accuracy(self) -> None:
        for each in self.options.labels:
            scores, covered = [], 0
            for number in range(self.options.draws):
                model = self.fit(draw(self.labels, each, number))
                scores.append(model.score(*self.scored))
                truth, probabilities = model.held_out_
                right = int(np.sum(model.classes_[probabilities.argmax(axis=1)] == truth))
                low, high = binomtest(right, max(len(truth), 1)).proportion_ci(method="wilson")
                covered += low <= scores[-1] <= high
            row(self.name, each, " ".join(f"{100 * score:.1f}" for score in scores), covered)

    def command(self, given: dict[int, str], size: int) -> list[str]:
        with open(self.scratch / "in.csv", "w", encoding="utf-8", newline="") as file:
            rows = ([text, given.get(n, "")] for n, text in enumerate(self.texts[:size]))
            csv.writer(file).writerows([["text", "label"], *rows])
        files = [str(self.scratch / "in.csv"), "--out", str(self.scratch / "out.jsonl")]
        return ["label", *files, "--recipe", self.options.recipe, "--quiet"]

    def review_order(self, given: dict[int, str]) -> list[int]:
        with redirect_stdout(None):
            assert cli.run(self.command(given, self.size)) == 0
        with open(self.scratch / "out.jsonl", encoding="utf-8") as lines:
            return np.argsort([json.loads(line)["review"] for line in lines]).tolist()

    def start(self, number: int) -> tuple[np.random.Generator, dict[int, str]]:
        rng = np.random.default_rng(number)
        return rng, {n: self.labels[n] for n in rng.permutation(self.size)[:150].tolist()}

    def wrong(self) -> None:
        found = []
        for number in range(self.options.draws):
            rng, given = self.start(number)
            for n in (spoiled := list(given)[:15]):
                given[n] = str(rng.choice(sorted(set(given.values()) - {given[n]})))
            first = [n for n in self.review_order(given) if n in given][:20]
            found.append(len(set(first) & set(spoiled)))
        row(self.name, *found)

    def asking(self) -> None:
        scores = []
        for number in range(self.options.draws):
            rng, given = self.start(number)
            blank = [n for n in self.review_order(given) if n not in given]
            choices = [], blank[:100], rng.permutation(blank)[:100].tolist()
            scores.append([self.fit([*given, *more]).score(*self.scored) for more in choices])
        row(self.name, *(100 * np.mean(scores, axis=0)).tolist())

    def time(self) -> None:
        command = [*NEWSCNN, *self.command(self.start(0)[1], 3000)]
        row(self.name, *medians(lambda: process(command)[0]))


COLUMNS = {
    "accuracy": ["labels a class", "accuracy in each draw, %", "intervals that hold it"],
    "wrong": ["wrong labels found in each draw"],
    "asking": ["150 labels, %", "and 100 in review order", "and 100 at random"],
    "time": ["seconds"],
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", choices=COLUMNS)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--labels", type=int, nargs="+", default=[10])
    parser.add_argument("--draws", type=int, default=3)
    arguments = parser.parse_args()
    print_machine()
    header("corpus", *COLUMNS[arguments.task])
    for corpus in arguments.folders:
        with tempfile.TemporaryDirectory() as temporary:
            getattr(Bench(arguments, corpus, Path(temporary)), arguments.task)()
