"""The default model beside fastText and two TF-IDF SVMs.

    python benchmarks/classifiers.py CORPUS_FOLDER... --results FILE [--split dev|test]

Each folder holds train.tsv, dev.tsv and test.tsv. Every system learns from the training split
alone. The rivals are tuned on dev; `newscnn train` never sees it. Predictions are appended to the
results file, and a rerun skips the systems that are already there.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

import numpy as np
import rivals
from common import NEWSCNN, header, print_machine, process, read_split, row, split_path
from sklearn.metrics import f1_score

from newscnn import Classifier
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.evaluation.scores import calibration_error

RIVALS = {
    "fastText": rivals.fasttext,
    "fastText autotuned": rivals.autotuned,
    "word SVM": partial(rivals.svm, ngrams=False),
    "n-gram SVM": partial(rivals.svm, ngrams=True),
}
OURS = ("tfidf-svm", "default", "pretrained")
SCORED = ("dev", "test")


@cache
def labels_of(folder: Path, split: str) -> np.ndarray:
    return np.array(read_split(folder, split)[1])


def run_rivals(folder: Path, names: list[str]) -> Iterator[dict[str, Any]]:
    splits, tokenizer = {}, Tokenizer()
    for split in ("train", *SCORED):
        texts, labels = read_split(folder, split)
        corpus, tokenizer = tokenizer.encode(texts)
        splits[split] = corpus, labels
    for name in names:
        settings, predicted = RIVALS[name](splits, tokenizer.lang)
        yield {"system": name, "settings": settings, "predicted": predicted}


def run_ours(folder: Path, recipe: str) -> Iterator[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        path, data = Path(scratch, "model"), split_path(folder, "train")
        cost = process([*NEWSCNN, "train", data, "--out", path, "--recipe", recipe])
        model, size = Classifier.load(path), path.stat().st_size / 1e6
    results = {split: model.predict_proba(read_split(folder, split)[0]) for split in SCORED}
    yield {
        "system": recipe,
        "predicted": {s: model.classes_[p.argmax(axis=1)].tolist() for s, p in results.items()},
        "confidence": {split: p.max(axis=1).tolist() for split, p in results.items()},
        "cost": [*cost, size],
    }


def report(folders: list[Path], results: dict[tuple[str, str], dict], split: str) -> None:
    systems = [s for s in (*RIVALS, *OURS) if all((f.name, s) in results for f in folders)]
    errors: dict[str, list[float]] = {system: [] for system in systems}
    calibration = []
    extras = ["macro F1", "calibration error", "s", "peak MB", "file, MB"] * ("default" in systems)
    header(f"{split} accuracy, %", *systems, *extras)
    for folder in folders:
        truth, cells = labels_of(folder, split), []
        for system in systems:
            errors[system].append(
                np.mean(truth != results[folder.name, system]["predicted"][split])
            )
            cells.append(f"{100 - 100 * errors[system][-1]:.2f}")
        if extras:
            ours = results[folder.name, "default"]
            predicted, confidence = ours["predicted"][split], np.array(ours["confidence"][split])
            calibration.append(calibration_error(confidence, truth == predicted))
            f1 = f1_score(truth, predicted, average="macro")
            cells += [f"{f1:.3f}", f"{calibration[-1]:.3f}"]
            cells += map(round, ours["cost"])
        row(folder.name, *cells)
    if extras:
        against = [rival for rival in RIVALS if rival in systems]
        header("error ratio to", *against)
        for ours in [name for name in OURS if name in systems]:
            ratios = (np.divide(errors[ours], errors[rival]) for rival in against)
            row(ours, *(f"{geometric_mean(ratio):.3f}" for ratio in ratios))
        print(f"\nMean calibration error: {mean(calibration):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--split", choices=SCORED, default="dev")
    parser.add_argument("--systems", nargs="*", default=[*RIVALS, *OURS], help="which to run")
    options = parser.parse_args()
    print_machine("keras", "scikit-learn")

    def finished() -> dict[tuple[str, str], dict]:
        options.results.touch()
        records = map(json.loads, options.results.read_text().splitlines())
        return {(record["corpus"], record["system"]): record for record in records}

    for folder in options.folders:
        missing = [name for name in options.systems if (folder.name, name) not in finished()]
        names = [name for name in missing if name in RIVALS]
        for runs in (
            names and run_rivals(folder, names),
            *(run_ours(folder, name) for name in missing if name in OURS),
        ):
            for record in runs:
                with options.results.open("a") as file:
                    print(json.dumps({"corpus": folder.name} | record), file=file)
    report(options.folders, finished(), options.split)


if __name__ == "__main__":
    main()
