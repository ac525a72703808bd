"""Accuracy, precision, recall, F1 and calibration, as numbers and as text."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from newscnn.corpus.labels import placer


def score(
    truth: Iterable[Any], probabilities: np.ndarray, classes: Iterable[Any]
) -> dict[str, Any]:
    """A label that the model never saw is always an error, and is listed under `unseen_labels`.

    Macro means are over the classes that occur in the truth or in the predictions.
    """
    known, place = [str(label) for label in classes], placer(classes)
    actual = np.array([known[place(label)] if place(label) >= 0 else str(label) for label in truth])
    predicted = np.array(known)[probabilities.argmax(axis=1)]
    names, numbers = np.unique([actual, predicted], return_inverse=True)
    labels, confusion = names.tolist(), np.zeros((len(names), len(names)), int)
    np.add.at(confusion, tuple(numbers.reshape(2, -1)), 1)
    right, support, claimed = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    measures = {
        "precision": right / np.maximum(claimed, 1),
        "recall": right / np.maximum(support, 1),
        "f1": 2 * right / (claimed + support),
    }
    return {
        "documents": len(actual),
        "accuracy": float(np.mean(actual == predicted)),
        **{f"macro_{name}": float(values.mean()) for name, values in measures.items()},
        "calibration_error": calibration_error(probabilities.max(axis=1), actual == predicted),
        "classes": {
            label: {name: float(values[i]) for name, values in measures.items()}
            | {"documents": int(support[i])}
            for i, label in enumerate(labels)
        },
        "confusion": confusion.tolist(),
        "unseen_labels": [label for label in labels if label not in known],
    }


def calibration_error(confidence: np.ndarray, right: np.ndarray, bins: int = 15) -> float:
    """The mean gap between confidence and accuracy, over bins that hold equally many documents."""
    gaps = (confidence - right)[np.argsort(confidence, kind="stable")]
    return float(sum(abs(part.sum()) for part in np.array_split(gaps, bins)) / len(gaps))


def describe(scores: dict[str, Any], source: str) -> str:
    classes = scores["classes"]
    macro = [scores[f"macro_{name}"] for name in ("precision", "recall", "f1")]
    per_class = [[label, *values.values()] for label, values in classes.items()]
    heading = ["", "precision", "recall", "F1", "documents"]
    confusion = enumerate(zip(classes, scores["confusion"], strict=True), 1)
    sections = [
        f"accuracy {scores['accuracy']:.4f}   macro F1 {scores['macro_f1']:.4f}\n"
        f"on {scores['documents']:,} documents of {source}",
        table([heading, *per_class, ["macro", *macro, scores["documents"]]]),
        table(
            [
                ["true \\ predicted", *range(1, len(classes) + 1)],
                *([f"{number} {label}", *counts] for number, (label, counts) in confusion),
            ]
        ),
    ]
    return "\n\n".join(sections)


def table(rows: Sequence[Sequence[Any]]) -> str:
    """Aligned columns: the first to the left, the rest to the right."""

    def width(text: str) -> int:  # Chinese, Japanese and Korean characters take two places
        return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)

    cells = [
        [f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows
    ]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        first, *pads = (" " * (room - width(cell)) for cell, room in zip(row, widths, strict=True))
        lines.append("  ".join([row[0] + first, *map(str.__add__, pads, row[1:])]))
    return "\n".join(lines)
