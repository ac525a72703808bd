"""Accuracy, precision, recall, F1 and calibration, as numbers and as text."""

import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from newscnn.classifier.targets import ONE_LABEL, checked_labels, each, targets_of
from newscnn.corpus.labels import placer
from newscnn.errors import UserError

if TYPE_CHECKING:
    from newscnn.classifier.classifier import Classifier


def score(truth: Sequence[Any], probabilities: np.ndarray, model: Classifier) -> dict[str, Any]:
    """A label that the model never saw is always an error, and is listed under `unseen_labels`.

    Macro means are over the classes that occur in the truth or in the predictions.
    """
    names, actual, chosen = answers(truth, probabilities, model)
    order = sorted(np.flatnonzero((actual | chosen).any(axis=0)), key=names.__getitem__)
    labels, actual, chosen = [names[n] for n in order], actual[:, order], chosen[:, order]
    hits, support, claimed = (actual & chosen).sum(axis=0), actual.sum(axis=0), chosen.sum(axis=0)
    measures = {
        "precision": hits / np.maximum(claimed, 1),
        "recall": hits / np.maximum(support, 1),
        "f1": 2 * hits / (claimed + support),
    }
    right, count = (actual == chosen).all(axis=1), max(len(labels), 1)
    scores = {
        "documents": len(actual),
        "accuracy": float(right.mean()),
        "accuracy_interval": interval(int(right.sum()), len(right)),
        "micro_f1": float(2 * hits.sum() / max(claimed.sum() + support.sum(), 1)),
        **{f"macro_{name}": float(values.sum() / count) for name, values in measures.items()},
        "calibration_error": calibration_error(model.mixture_.sureness(probabilities), right),
        "classes": {
            label: {name: float(values[i]) for name, values in measures.items()}
            | {"documents": int(support[i])}
            for i, label in enumerate(labels)
        },
        "unseen_labels": sorted(names[len(model.classes_) :]),
        "never_predicted": [label for label, n in zip(labels, claimed, strict=True) if not n],
    }
    if not model.multi_:
        confusion = np.zeros((count, count), int)
        np.add.at(confusion, (actual.argmax(axis=1), chosen.argmax(axis=1)), 1)
        scores["confusion"] = confusion.tolist()
    return scores


def answers(
    truth: Sequence[Any], probabilities: np.ndarray, model: Classifier
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The model's classes and then any new ones; and tables of the true and the chosen labels."""
    labels, known = checked_labels(truth, len(probabilities)), model.classes_.tolist()
    place = placer(known)
    unseen = sorted({str(label) for _, label in each(labels) if place(label) < 0})
    actual = targets_of(labels, np.array(known + unseen, object))
    if not model.multi_ and (actual.sum(axis=1) != 1).any():
        raise UserError(ONE_LABEL)
    chosen = np.pad(model.mixture_.chosen(probabilities), ((0, 0), (0, len(unseen))))
    return [*map(str, known), *unseen], actual, chosen


def interval(right: int, total: int) -> list[float]:
    """Wilson's 95% interval for a share.

    >>> [round(end, 2) for end in interval(9, 10)]
    [0.6, 0.98]
    """
    z = 1.96
    middle, half = right + z**2 / 2, z * (right * (total - right) / total + z**2 / 4) ** 0.5
    return [(middle - half) / (total + z**2), (middle + half) / (total + z**2)]


def calibration_error(confidence: np.ndarray, right: np.ndarray, bins: int = 15) -> float:
    """The mean gap between confidence and accuracy, over bins that hold equally many documents."""
    gaps = (confidence - right)[np.argsort(confidence, kind="stable")]
    return float(sum(abs(part.sum()) for part in np.array_split(gaps, bins)) / len(gaps))


def describe(scores: dict[str, Any], source: str, digits: int = 4) -> str:
    classes, (low, high) = scores["classes"], scores["accuracy_interval"]
    shown = {"accuracy": "accuracy", "micro_f1": "micro F1", "macro_f1": "macro F1"}
    if "confusion" in scores:  # with one label a document, micro F1 is accuracy
        del shown["micro_f1"]
    macro = [scores[f"macro_{name}"] for name in ("precision", "recall", "f1")]
    per_class = [[label, *values.values()] for label, values in classes.items()]
    heading = ["", "precision", "recall", "F1", "documents"]
    sections = [
        "   ".join(f"{name} {scores[key]:.{digits}f}" for key, name in shown.items())
        + f"\non {scores['documents']:,} documents of {source}"
        + f"\n95% interval for the accuracy: {low:.{digits}f} to {high:.{digits}f}",
        table([heading, *per_class, ["macro", *macro, scores["documents"]]], digits),
    ]
    if "confusion" in scores:
        confusion = enumerate(zip(classes, scores["confusion"], strict=True), 1)
        rows = ([f"{number} {label}", *counts] for number, (label, counts) in confusion)
        sections.append(table([["true \\ predicted", *range(1, len(classes) + 1)], *rows]))
    if scores["never_predicted"]:
        sections.append(f"never predicted: {', '.join(scores['never_predicted'])}")
    return "\n\n".join(sections)


def table(rows: Sequence[Sequence[Any]], digits: int = 4) -> str:
    """Aligned columns: the first to the left, the rest to the right."""

    def width(text: str) -> int:  # Chinese, Japanese and Korean characters take two places
        return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)

    cells = [
        [f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in rows
    ]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        first, *pads = (" " * (room - width(cell)) for cell, room in zip(row, widths, strict=True))
        lines.append("  ".join([row[0] + first, *map(str.__add__, pads, row[1:], strict=True)]))
    return "\n".join(lines)
