"""`predict`."""

import json
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from newscnn.commands.options import Model, Shared, flag, option
from newscnn.errors import UserError, check_range
from newscnn.progress import log

if TYPE_CHECKING:
    from newscnn.classifier.classifier import Classifier
    from newscnn.corpus.reading import Document


def predict(
    model: Model,
    shared: Shared,
    texts: Annotated[
        list[str] | None, Argument(metavar="TEXT", help="Files, folders, pages; default stdin.")
    ] = None,
    top: Annotated[int, option("K", "The K likeliest labels, on one line.")] = 1,
    threshold: Annotated[float | None, option("P", "Give no label below this probability.")] = None,
    as_json: Annotated[bool, flag("--json", "Print one JSON object a line.")] = False,
    explain: Annotated[bool, flag("--explain", "Add the deciding words and main topics.")] = False,
    out: Annotated[str | None, option("FILE", "Write every column, plus the label.")] = None,
) -> None:
    """Print label<TAB>probability for each document."""
    from newscnn.classifier.explain import explain as explanation
    from newscnn.corpus.reading.writing import table_writer

    check_range("--top", top, 1, 10**6)
    check_range("--threshold", threshold or 0.0, 0.0, 1.0)
    if out and as_json:
        raise UserError("--out and --json do not go together; for JSON, name a .jsonl file")
    shared.check_table(out, model, *(texts or []))
    classifier = shared.classifier(model)
    documents = chain.from_iterable(map(shared.texts, texts or ["-"]))
    with table_writer(out) if out else nullcontext() as write:
        for document, row in predictions(classifier, documents):
            answer, ranked = choices(classifier, row, top, threshold, shared)
            reasons = explanation(classifier, document.text) if explain else {}
            if as_json:
                print(json.dumps(answer | reasons, ensure_ascii=False))
            elif write:
                write([*(document.columns or [("text", document.text)]), *cells(ranked, reasons)])
            else:
                values = (value for _, value in cells(ranked, reasons))
                print(*(f"{v:.4f}" if isinstance(v, float) else v for v in values), sep="\t")


def choices(
    model: Classifier, row: Any, top: int, threshold: float | None, shared: Shared
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """One document's answer as JSON has it, and as pairs of a label and a probability."""
    order = (-row).argsort(kind="stable")
    ranked = [
        {"label": model.classes_[c].item() if row[c] >= (threshold or 0) else None}
        | {"probability": float(row[c])}
        for c in order[:top]
    ]
    more = {"top": ranked} if top > 1 else {}
    if not model.multi_:
        return ranked[0] | more, ranked
    passes = model.mixture_.chosen(row[None])[0] if threshold is None else row >= threshold
    labels, probabilities = model.classes_[order[passes[order]]], row[order[passes[order]]]
    answer = {"labels": labels.tolist(), "probabilities": probabilities.tolist()}
    joined = {"label": shared.joined(labels)}
    joined["probability"] = shared.joined(f"{p:.4f}" for p in probabilities)
    return answer | more, ranked if top > 1 else [joined]


def cells(ranked: list[dict[str, Any]], reasons: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for choice in ranked:
        yield "label", "" if choice["label"] is None else str(choice["label"])
        probability = choice["probability"]
        yield "probability", round(probability, 4) if type(probability) is float else probability
    if reasons:
        yield "words", " ".join(reasons["words"])
        yield "topics", "; ".join(" ".join(topic["words"]) for topic in reasons["topics"])


def predictions(model: Classifier, documents: Iterable[Document]) -> Iterator[tuple[Document, Any]]:
    """Each document with its probabilities, as soon as it has arrived."""
    from newscnn.commands.streaming import as_available

    waiting: deque[Document] = deque()

    def batches() -> Iterator[list[str]]:
        for batch in as_available(documents):
            waiting.extend(batch)
            yield [document.text for document in batch]

    checked = False
    for corpus in model.tokenizer_.stream(batches(), model.workers, **model.recipe_.encoding):
        if not checked and len(corpus.ids) >= 5:
            checked = True
            if (known := model.known_share(corpus)) < 0.3:
                lang = model.tokenizer_.lang
                log.warning(
                    f"only {known:.0%} of the words are known to this model (language {lang})"
                )
        yield from ((waiting.popleft(), row) for row in model.predict_proba(corpus))
        sys.stdout.flush()
