"""Why a document got its label: delete each word in turn, and see how far the label's odds fall."""

from dataclasses import replace
from typing import Any

import numpy as np

from newscnn.classifier.classifier import Classifier
from newscnn.corpus.corpus import PUNCTUATION, Corpus
from newscnn.corpus.tokenizer.languages import stop_words

BUDGET = 2**19  # tokens scored for one document; a long one has only its commonest words tried


def explain(model: Classifier, text: str, top: int = 5) -> dict[str, Any]:
    """The words that speak most for the predicted label, and the document's main topics.

    A word's effect is the fall in the label's log-odds when all its occurrences are deleted.
    """
    document = model.encode([text]).head(BUDGET // 8)
    words = document.keep(document.tags != PUNCTUATION)
    if len(np.unique(words.ids)) * len(document.ids) > BUDGET:
        words = words.without(stop_words(model.tokenizer_.lang))
    tried = words.commonest()[: BUDGET // len(document.ids)] if len(words.ids) else words.ids

    copies = replace(document, openings=None).select(np.zeros(len(tried) + 1, int))
    deleted = np.repeat(np.append(-1, tried), len(document.ids))  # the first copy stays whole
    logs = model.mixture_.logits(model.scores(copies.keep(copies.ids != deleted)))
    label = model.predict_proba(document).argmax()
    others = 0 if model.multi_ else np.logaddexp.reduce(np.delete(logs, label, axis=1), axis=1)
    odds = logs[:, label] - others
    effects = odds[0] - odds[1:]
    strongest = [n for n in np.argsort(-effects, kind="stable")[:top] if effects[n] > 1e-4]
    return {
        "words": {document.vocabulary.words[tried[n]]: float(effects[n]) for n in strongest},
        "topics": _main_topics(model, document),
    }


def _main_topics(model: Classifier, document: Corpus) -> list[dict[str, Any]]:
    found = filter(None, (member.topics(model.filter_(document)) for member in model.members_))
    if not (topics := next(found, None)):
        return []
    lda, (theta,) = topics
    main = [int(k) for k in np.argsort(-theta, kind="stable")[:3] if theta[k] > 1.2 * theta.mean()]
    # The topics of short Chinese, Japanese or Korean texts also hold their single characters.
    tops = [sorted(words, key=lambda word: len(word) < 2)[:5] for words in lda.top_words(40, main)]
    return [
        {"topic": k, "share": float(theta[k]), "words": w} for k, w in zip(main, tops, strict=True)
    ]
