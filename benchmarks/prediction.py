"""Prediction beside fastText: the file, one line, one call, and documents a second.

    python benchmarks/prediction.py CORPUS_FOLDER... --models FOLDER

Models are trained once, and kept in the models folder. Both sides start from raw text. fastText has
50 dimensions and bigrams, and the cheapest tokenizing: `rjieba.cut`, or one regular expression.
"""

import argparse
import re
import statistics
from functools import partial
from pathlib import Path

import fasttext
import rjieba
from common import NEWSCNN, header, medians, print_machine, process, read_split, row, seconds

from newscnn import Classifier

WORD = re.compile(r"\w+(?:'\w+)*|\S")


def rival(folder: Path, path: Path, chinese: bool):
    def line(text: str) -> str:
        return " ".join(rjieba.cut(text) if chinese else WORD.findall(text.lower()))

    if not path.exists():
        with open(lines := path.with_suffix(".txt"), "w", encoding="utf-8") as file:
            for text, label in zip(*read_split(folder, "train"), strict=True):
                print(f"__label__{label} {line(text)}", file=file)
        # More epochs would not change how quickly it predicts.
        options = {"dim": 50, "wordNgrams": 2, "epoch": 5, "lr": 1.0, "verbose": 0}
        fasttext.train_supervised(str(lines), **options).save_model(str(path))
    model = fasttext.load_model(str(path))
    return lambda texts: model.predict(list(map(line, texts)))


def measure(folder: Path, models: Path) -> None:
    texts, one_line = read_split(folder, "test")[0], models / "line.txt"
    one_line.write_text(texts[0] + "\n", "utf-8")
    paths = {
        name: models / f"{folder.name}-{name}" for name in ("fastText", "tfidf-svm", "default")
    }
    ours = list(paths)[1:]
    for name in ours:
        if not paths[name].exists():
            Classifier(name).fit(*read_split(folder, "train")).save(paths[name])
    loaded = {name: Classifier.load(paths[name]) for name in ours}
    chinese = loaded["default"].tokenizer_.lang == "zh"
    predictors = {"fastText": rival(folder, paths["fastText"], chinese)}
    predictors |= {name: model.predict for name, model in loaded.items()}
    alone = [Classifier.load(paths[name], workers=1).predict for name in ours]

    everyone = [*predictors.values(), *alone]
    times = medians(*(partial(seconds, partial(predict, texts)) for predict in everyone), runs=5)
    for number, (name, predict) in enumerate(predictors.items()):
        calls = [1000 * seconds(partial(predict, [text])) for text in texts[:1000]]
        cells = [
            f"{statistics.median(calls):.2f}, {max(calls):.1f}",
            round(len(texts) / times[number]),
        ]
        whole = ""
        if name in ours:
            runs = [process([*NEWSCNN, "predict", paths[name], one_line]) for _ in range(5)]
            whole = "{:.2f} s, {:.0f} MB".format(*map(statistics.median, zip(*runs, strict=True)))
            cells += [f"{times[0] / times[n]:.2f}" for n in (number, number + len(ours))]
        row(f"{folder.name}: {name}", f"{paths[name].stat().st_size / 1e6:.0f}", whole, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--models", type=Path, required=True)
    options = parser.parse_args()
    options.models.mkdir(exist_ok=True)
    print_machine("fasttext")
    speeds = "documents a second", "over fastText's", "with one worker"
    header("", "file, MB", "one line", "one call, ms: median, worst", *speeds)
    for folder in options.folders:
        measure(folder, options.models)


if __name__ == "__main__":
    main()
