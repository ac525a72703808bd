"""`label`."""

import os
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument

from newscnn.classifier.recipes import parse_settings, recipe_named
from newscnn.commands.options import DateColumn, Out, Report, Settings, Shared, option
from newscnn.commands.train import mention_pretrained, print_scores
from newscnn.errors import UserError
from newscnn.progress import log

if TYPE_CHECKING:
    from newscnn.classifier.classifier import Classifier
    from newscnn.corpus.reading import Document

FEW, FOLDS = 2000, 3  # Every label is scored out of fold, so the slow network starts later.


class Answer(NamedTuple):
    """The columns that are added to a row."""

    final: str
    suggested: str
    probability: float
    review: int
    reason: str


def label(
    path: Annotated[
        str, Argument(metavar="SHEET", help="A table in which some rows have a label.")
    ],
    out: Out,
    shared: Shared,
    recipe: Annotated[str | None, option("NAME", "default, pretrained or any other.")] = None,
    set: Settings = None,
    model: Annotated[
        str | None,
        option("MODEL", "Use this model. If there is none yet, save the new one there.", "--model"),
    ] = None,
    report: Report = None,
    date_column: DateColumn = None,
) -> None:
    """Suggest a label for every row of a partly labelled sheet, and rank the rows for review."""
    from newscnn.corpus.reading.corrections import original_columns
    from newscnn.corpus.reading.writing import table_writer

    settings, stored = parse_settings(set or []), model is not None and os.path.exists(model)
    if stored and (recipe or settings):
        raise UserError(f"{model} is trained already: drop --recipe and --set, or name a new file")
    recipe_named(recipe or "default", **settings)
    shared.check_table(out, path, model)
    shared.check_output(report, path, model)
    shared.check_output(None if stored else model, path)
    shared.check_distinct({"--out": out, "--report": report, "--model": model})
    if report:
        from newscnn.evaluation.dates import dates_of
        from newscnn.evaluation.sheet_report import write_labelling

    given, documents = read(path, shared, stored)
    dates = dates_of(documents, date_column) if report else None
    if model and stored:
        classifier = shared.classifier(model)
        corpus = classifier.encode(document.text for document in documents)
        log.info(f"suggestions come from {model}, which does not learn from this sheet")
    else:
        classifier, corpus = trained(documents, recipe or "default", settings, shared)
    probabilities = classifier.predict_proba(corpus)
    if not stored:
        probabilities[classifier.held_rows_] = classifier.held_out_[1]
    answers = answered(given, documents, probabilities, classifier, shared)

    with table_writer(out) as write:
        for document, answer in zip(documents, answers, strict=True):
            write([*original_columns(document), *answer._asdict().items()])
    if model and not stored:
        classifier.save(model)
    kinds = Counter(answer.reason.partition(";")[0] for answer in answers)
    log.info(
        f"saved {out}: {', '.join(f'{count:,} {kind}' for kind, count in kinds.most_common())}"
    )

    labelled = [n for n, document in enumerate(documents) if document.label is not None]
    judged = labelled if stored else classifier.held_rows_.tolist()
    truth = [documents[n].label for n in judged]
    if labelled:
        source = path if stored else f"{path}, each out of fold"
        print_scores(
            "given" if stored else "held-out", source, classifier, truth, probabilities[judged]
        )
    if report:
        write_labelling(report, path, documents, probabilities, judged, classifier, dates)
    if not stored:
        mention_pretrained(classifier)


def read(sheet: str, shared: Shared, stored: bool) -> tuple[list[Document], list[Document]]:
    """The rows as the label column has them, and with the corrections in `final`."""
    from newscnn.commands.summary import Summary
    from newscnn.corpus.reading import read_sheet
    from newscnn.corpus.reading.corrections import is_added

    pairs = list(read_sheet(sheet, shared.reading, labelled=not stored))
    given, documents = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    for column in shared.label_column or () if pairs else ():
        if is_added(column, given[0]):
            raise UserError(
                f"{sheet}: the column {column} holds suggestions. Name your own label column; "
                "corrections in final count too"
            )
    documents = list((summary := Summary()).watch(documents))
    log.info(f"{sheet}: {summary.describe()}")
    return given, documents


def trained(
    documents: list[Document], recipe: str, settings: dict[str, Any], shared: Shared
) -> tuple[Classifier, Any]:
    """A model, and the documents' tokens."""
    from newscnn.classifier.classifier import Classifier

    chosen = recipe_named(recipe, **settings)
    settings = ({"few": FEW} if chosen.few else {}) | settings
    tokenizer = replace(shared.new_tokenizer(), **chosen.cleaning)
    texts = (document.text for document in documents)
    corpus, tokenizer = tokenizer.encode(texts, shared.workers, **chosen.encoding)
    log.info(tokenizer.describe(corpus))
    model = Classifier(
        recipe, tokenizer=tokenizer, seed=shared.seed, workers=shared.workers, **settings
    )
    folds = FOLDS if chosen.network != "none" else 10
    return model.fit(corpus, [document.label for document in documents], folds=folds), corpus


def answered(
    given: list[Document],
    documents: list[Document],
    probabilities: Any,
    model: Classifier,
    shared: Shared,
) -> list[Answer]:
    import numpy as np

    from newscnn.classifier.review import UNSURE, review
    from newscnn.classifier.targets import targets_of
    from newscnn.corpus.reading.corrections import GIVEN, SUGGESTED

    labels = [document.label for document in documents]
    labelled = np.array([own is not None for own in labels], bool)
    firsts = {d.text.strip(): n for n, d in reversed(list(enumerate(documents))) if d.text.strip()}
    useful = np.isin(np.arange(len(documents)), list(firsts.values()))
    targets, chosen = targets_of(labels, model.classes_), model.mixture_.chosen(probabilities)
    ranks, looks_wrong = review(probabilities, targets, labelled, useful, model.mixture_)

    answers = []
    for n, sureness in enumerate(model.mixture_.sureness(probabilities).tolist()):
        suggested = shared.joined(model.classes_[chosen[n]])
        if not documents[n].text.strip() and not labelled[n]:
            suggested, sureness, reason = "", 0.0, "no text"
        elif not labelled[n]:
            reason = SUGGESTED + " but unsure" * (sureness < UNSURE)
        elif looks_wrong[n]:
            reason = "label looks wrong"
        else:
            reason = "label agrees" if np.array_equal(chosen[n], targets[n]) else "label in doubt"
        reason += "; corrected in final" * (documents[n].labels != given[n].labels)
        reason += GIVEN + shared.joined(given[n].labels) if given[n].labels else ""
        final = shared.joined(documents[n].labels) if labelled[n] else suggested
        answers.append(Answer(final, suggested, round(sureness, 4), int(ranks[n]), reason))
    return answers
