"""`eval`."""

import heapq
import json
from contextlib import nullcontext
from typing import Annotated, Any

from newscnn.commands.options import Data, Model, Report, Shared, flag, option
from newscnn.commands.predict import predictions
from newscnn.progress import log

SHOWN = 30  # mistakes in the report


def eval_(
    model: Model,
    data: Data,
    shared: Shared,
    as_json: Annotated[bool, flag("--json", "Print one JSON object.")] = False,
    mistakes: Annotated[str | None, option("FILE", "List the errors.")] = None,
    report: Report = None,
) -> None:
    """Score a model: accuracy, precision, recall, F1 and the confusion matrix."""
    import numpy as np

    from newscnn.corpus.labels import placer
    from newscnn.corpus.reading import read_labelled
    from newscnn.corpus.reading.writing import table_writer
    from newscnn.evaluation.scores import describe, score

    shared.check_table(mistakes, model, data)
    shared.check_output(report, model, data)
    shared.check_distinct({"--mistakes": mistakes, "--report": report})
    if report:
        from newscnn.evaluation.report import write_evaluation
    classifier = shared.classifier(model)
    truth, rows, unlabelled = [], [], 0
    place = placer(classifier.classes_.tolist())
    surest: list[tuple[Any, ...]] = []
    with table_writer(mistakes) if mistakes else nullcontext() as write:
        for document, row in predictions(classifier, read_labelled(data, shared.reading)):
            if document.label is None:
                unlabelled += 1
                continue
            truth.append(document.label)
            rows.append(row)
            chosen = classifier.mixture_.chosen(row[None])[0].nonzero()[0]
            if set(chosen.tolist()) != set(map(place, document.labels)):
                probability = round(float(classifier.mixture_.sureness(row[None])[0]), 4)
                predicted = shared.joined(classifier.classes_[chosen])
                given = shared.joined(document.labels)
                mistake = probability, predicted, given, document.text, document.source
                if report:
                    surest = heapq.nlargest(SHOWN, [*surest, mistake])
                if write:
                    names = "probability", "predicted", "label", "text", "source"
                    write(list(zip(names, mistake, strict=True))[::-1])
        scores = score(truth, np.array(rows), classifier)

    scores["unlabelled"] = unlabelled
    if unlabelled:
        log.warning(f"{data}: left out {unlabelled:,} unlabelled documents")
    if unseen := scores["unseen_labels"]:
        log.warning(
            f"counted as errors, since the model never saw these labels: {', '.join(unseen)}"
        )
    print(json.dumps(scores, ensure_ascii=False) if as_json else describe(scores, data))
    if report:
        write_evaluation(report, classifier.recipe, scores, classifier.history_, surest)
