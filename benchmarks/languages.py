"""Other scripts, mixed corpora and several labels a document.

    python benchmarks/languages.py TASK CORPUS_FOLDER... [--split dev|test]

scripts   each corpus alone, and `pretrained` trained on the first alone, beside a character SVM
joined    the corpora as one training file, beside each alone
several   one corpus whose labels are joined by |, beside fastText's one-against-all loss
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import NEWSCNN, header, print_machine, process, read_split, row, split_path
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from newscnn import Classifier
from newscnn.corpus.reading import ReadOptions, read_labelled
from newscnn.corpus.tokenizer import Tokenizer


def scripts(folders: list[Path], split: str) -> None:
    recipes = ["tfidf-svm", "default", "pretrained"]
    header("accuracy, %", "character SVM", *recipes, f"pretrained on {folders[0].name}")
    first = None
    for folder in folders:
        characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        models = [make_pipeline(characters, LinearSVC()), *map(Classifier, recipes)]
        models = [model.fit(*read_split(folder, "train")) for model in models]
        first = first or models[-1]
        row(folder.name, *(100 * m.score(*read_split(folder, split)) for m in [*models, first]))


def joined(folders: list[Path], split: str) -> None:
    def read(folder: Path, name: str) -> tuple[list[str], list[str]]:
        texts, labels = read_split(folder, name)
        return texts, [f"{folder.name}: {label}" for label in labels]

    parts = [read(folder, "train") for folder in folders]
    whole = Classifier().fit(*(sum(columns, []) for columns in zip(*parts, strict=True)))
    header("accuracy, %", "alone", "joined")
    for folder, part in zip(folders, parts, strict=True):
        models = Classifier().fit(*part), whole
        row(folder.name, *(100 * model.score(*read(folder, split)) for model in models))


def several(folders: list[Path], split: str) -> None:
    from fasttext import train_supervised

    data = {
        name: list(read_labelled(split_path(folders[0], name), ReadOptions(label_separator="|")))
        for name in ("train", "dev", "test")
    }
    table = MultiLabelBinarizer().fit(d.labels for part in data.values() for d in part)

    def f1(name: str, predicted: list) -> list[float]:
        pair = table.transform(d.labels for d in data[name]), table.transform(predicted)
        used = (pair[0] | pair[1]).any(axis=0)
        return [f1_score(*(t[:, used] for t in pair), average=mean) for mean in ("micro", "macro")]

    header("system", "micro F1", "macro F1", "training, s", "MB")
    with tempfile.TemporaryDirectory() as scratch:
        path, train = Path(scratch, "file"), split_path(folders[0], "train")
        for recipe in ("default", "tfidf-svm"):
            options = ["--out", path, "--recipe", recipe, "--label-separator", "|"]
            cost = process([*NEWSCNN, "train", train, *options])
            predicted = Classifier.load(path).predict(d.text for d in data[split])
            row(recipe, *f1(split, predicted), *cost)

        tokens = {n: Tokenizer().encode(d.text for d in part)[0] for n, part in data.items()}
        lines = {name: list(map(" ".join, corpus)) for name, corpus in tokens.items()}
        marks = (" ".join(f"__label__{label}" for label in d.labels) for d in data["train"])
        path.write_text("".join(f"{m} {t}\n" for m, t in zip(marks, lines["train"], strict=True)))
        trials = []
        for epoch, rate, grams in [(50, 1.0, 1), (200, 1.0, 1), (200, 0.3, 1), (200, 1.0, 2)]:
            settings = {"epoch": epoch, "lr": rate, "wordNgrams": grams}
            model = train_supervised(
                str(path), loss="ova", dim=50, thread=12, verbose=0, **settings
            )
            ranked = {
                name: list(zip(*model.predict(lines[name], k=-1), strict=True))
                for name in ("dev", split)
            }
            for bar in (0.5, 0.3, 0.1, 0.03):  # and always the likeliest label
                scores = [
                    f1(
                        name,
                        [
                            [n[9:] for n in names[: max(1, np.sum(p >= bar))]]
                            for names, p in ranked[name]
                        ],
                    )
                    for name in ("dev", split)
                ]
                trials.append((sum(scores[0]), f"fastText {settings}, from {bar}", *scores[1]))
        row(*max(trials)[1:], "", "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", choices=["scripts", "joined", "several"])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    arguments = parser.parse_args()
    print_machine("scikit-learn")
    globals()[arguments.task](arguments.folders, arguments.split)
