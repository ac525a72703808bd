"""Pages to show a colleague: what a sheet holds, by class or by topic, and over time."""

from collections.abc import Sequence
from datetime import date
from os.path import basename
from typing import TYPE_CHECKING, Any

import numpy as np

from newscnn.classifier.targets import targets_of
from newscnn.corpus.reading import Document
from newscnn.evaluation import figures
from newscnn.evaluation.report import Section, write_page
from newscnn.evaluation.scores import score
from newscnn.storage.files import StrPath

if TYPE_CHECKING:
    from newscnn.classifier.classifier import Classifier

Dates = list[date | None] | None
EXAMPLES, LINES = 3, 10


def write_labelling(
    path: StrPath,
    sheet: str,
    documents: Sequence[Document],
    probabilities: np.ndarray,
    judged: list[int],
    model: Classifier,
    dates: Dates,
) -> None:
    """`judged` are the labelled rows whose probabilities owe nothing to their labels."""
    names, labels = list(map(str, model.classes_)), [document.label for document in documents]
    blank = np.array([d.label is None and bool(d.text.strip()) for d in documents])
    given = targets_of(labels, model.classes_)
    suggested = model.mixture_.chosen(probabilities) & blank[:, None]
    totals = (given | suggested).sum(axis=0)
    order = np.argsort(-totals, kind="stable")
    table: list[list] = [["class", "rows", "share", "given", "suggested"]]
    for c in order:
        counts = (f"{part[:, c].sum():,}" for part in (given, suggested))
        table.append([names[c], f"{totals[c]:,}", f"{totals[c] / len(labels):.0%}", *counts])

    note = f"Of {len(labels):,} rows, {blank.sum():,} have a label that a model suggested."
    if judged:
        scores = score([labels[n] for n in judged], probabilities[judged], model)
        low, high = scores["accuracy_interval"]
        note += (
            f" Expect about {scores['accuracy']:.0%} of them to be right (95% interval: {low:.0%} "
            f"to {high:.0%}). That is how often the model agreed with {len(judged):,} given "
            "labels, so it holds as far as those rows are like the rest."
        )
    bars = figures.bars([names[c] for c in order], {"rows": totals[order].tolist()}, limit=None)
    ranked = probabilities + suggested + 0.5 * given  # suggestions first: they are what is new
    examples = [
        [names[c], *(documents[n].text for n in _best(ranked[:, c]) if (given | suggested)[n, c])]
        for c in order
    ]
    sections: list[Section] = [
        {"heading": "Expected accuracy", "note": note},
        {"heading": "Rows in each class", "table": table, "figure": bars},
        *over_time(dates, given | suggested, names, "rows"),
        {"heading": "Examples", "examples": examples},
    ]
    write_page(path, basename(sheet), sections, model.tokenizer_.lang)


def write_topics(
    path: StrPath,
    sheet: str,
    documents: Sequence[Document],
    thetas: Sequence[np.ndarray],
    lengths: Sequence[int],
    lda: Any,
    dates: Dates,
    lang: str,
) -> None:
    theta, words = np.array(thetas), lda.top_words(10)
    names = [f"{k} {' '.join(own[:3])}" for k, own in enumerate(words)]
    sizes, leads = theta.sum(axis=0), np.bincount(theta.argmax(1), theta.any(1), len(names))
    order = np.argsort(-sizes, kind="stable")
    table: list[list] = [["topic and its words", "share", "rows that it leads"]]
    for k in order:
        share = f"{sizes[k] / max(sizes.sum(), 1e-9):.1%}"
        table.append([f"{k} {' '.join(words[k])}", share, f"{leads[k]:,.0f}"])
    typical = theta * np.log1p(lengths)[:, None]  # one word would make a document pure too easily
    examples = [[names[k], *(documents[n].text for n in _best(typical[:, k]))] for k in order]
    sections: list[Section] = [
        {"heading": "Topics", "table": table},
        *over_time(dates, theta, names, "rows, by their shares"),
        {"heading": "Typical documents", "examples": examples},
    ]
    write_page(path, f"The topics of {basename(sheet)}", sections, lang)


def over_time(dates: Dates, amounts: np.ndarray, names: list[str], unit: str) -> list[Section]:
    """`amounts` is (documents, names)."""
    if not dates:
        return []
    places = {period: n for n, period in enumerate(sorted(set(filter(None, dates))))}
    sums = np.zeros((len(places) + 1, len(names)))
    np.add.at(sums, [places[day] if day else -1 for day in dates], amounts)
    largest = np.argsort(-sums.sum(axis=0), kind="stable")[:LINES]
    series: dict = {names[c]: (list(places), sums[:-1, c].tolist()) for c in largest}
    heading = "Over time" + f": the {LINES} largest" * (len(names) > LINES)
    missing = dates.count(None)
    note = f"{missing:,} rows have no date, and are left out here." if missing else ""
    return [{"heading": heading, "figure": figures.lines(series, "", unit), "note": note}]


def _best(values: np.ndarray) -> np.ndarray:
    return np.argsort(-values, kind="stable")[:EXAMPLES]
