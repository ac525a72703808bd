"""The rival classifiers, each tuned on the dev split.

They get our tokens, unfiltered, and the dev split decides whether they keep the punctuation.
Each function takes {split: (corpus, labels)} and gives the chosen settings and, for dev and test,
the predicted labels.
"""

import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from newscnn.corpus.corpus import PUNCTUATION, Corpus

Splits = dict[str, tuple[Corpus, list[str]]]
Result = tuple[dict[str, Any], dict[str, list[str]]]


def tune(fit: Callable[..., dict], grid: dict[str, list], truth: list[str]) -> Result:
    """Start from each setting's first value; try the others in turn, and keep what helps on dev."""
    best = {name: values[0] for name, values in grid.items()}
    predicted = fit(**best)
    for name, values in grid.items():
        for value in values[1:]:
            try:
                trial = fit(**best | {name: value})
            except RuntimeError:  # fastText diverged
                continue
            if np.mean(np.equal(trial["dev"], truth)) > np.mean(np.equal(predicted["dev"], truth)):
                best, predicted = best | {name: value}, trial
    return best, predicted


def lines(corpus: Corpus, punctuation: bool) -> list[str]:
    kept = corpus if punctuation else corpus.keep(corpus.tags != PUNCTUATION)
    return [" ".join(tokens) for tokens in kept]


def svm(splits: Splits, lang: str, ngrams: bool) -> Result:
    """Sublinear TF-IDF and LinearSVC. With `ngrams`, word pairs and characters too."""
    large = len(splits["train"][0].ids) > 2_000_000
    words = {"tokenizer": str.split, "token_pattern": None}
    blocks: list[tuple[float, dict]] = [(1.0, words)]
    if ngrams:
        blocks.append((0.6, words | {"ngram_range": (2, 2), "min_df": 2 if large else 1}))
        inside = {"analyzer": "char_wb", "ngram_range": (3, 5)}
        across = {
            "analyzer": "char",
            "ngram_range": (1, 2),
            "preprocessor": lambda s: s.replace(" ", ""),
        }
        blocks.append((1.0, (inside if lang == "en" else across) | {"min_df": 2 if large else 1}))

    @cache
    def features(punctuation: bool) -> dict[str, Any]:
        texts = {split: lines(corpus, punctuation) for split, (corpus, _) in splits.items()}
        columns: dict[str, list] = {split: [] for split in splits}
        for scale, options in blocks:
            tfidf = TfidfVectorizer(sublinear_tf=True, lowercase=False, dtype=np.float32, **options)
            columns["train"].append(scale * tfidf.fit_transform(texts["train"]))
            for split in ("dev", "test"):
                columns[split].append(scale * tfidf.transform(texts[split]))
        return {split: sparse.hstack(parts, "csr") for split, parts in columns.items()}

    def fit(punctuation: bool, C: float, class_weight: str | None) -> dict:
        x = features(punctuation)
        model = LinearSVC(C=C, class_weight=class_weight, tol=1e-2, random_state=0)
        model.fit(x["train"], splits["train"][1])
        return {split: model.predict(x[split]).tolist() for split in ("dev", "test")}

    grid: dict[str, list] = {
        "punctuation": [False, True],
        "C": [1.0, 0.1, 0.3, 3.0],
        "class_weight": ["balanced", None],
    }
    return tune(fit, grid, splits["dev"][1])


def run_fasttext(splits: Splits, punctuation: bool, autotune: int = 0, **options: Any) -> dict:
    from fasttext import train_supervised

    names = sorted({label for _, labels in splits.values() for label in labels})
    with tempfile.TemporaryDirectory() as scratch:
        for split in ("train", "dev"):
            pairs = zip(splits[split][1], lines(splits[split][0], punctuation), strict=True)
            text = "".join(f"__label__{names.index(label)} {line}\n" for label, line in pairs)
            Path(scratch, split).write_text(text, "utf-8")
        if autotune:
            options |= {"autotuneValidationFile": f"{scratch}/dev", "autotuneDuration": autotune}
        # With fewer threads than its default of 12, fastText leaves vectors uninitialised.
        model = train_supervised(f"{scratch}/train", thread=12, verbose=0, **options)
    tops = {s: model.predict(lines(splits[s][0], punctuation))[0] for s in ("dev", "test")}
    return {s: [names[int(t[0].removeprefix("__label__"))] for t in tops[s]] for s in tops}


def autotuned(splits: Splits, lang: str) -> Result:
    """fastText's own search, which also varies the dimension and the rate."""
    seconds = int(os.environ.get("AUTOTUNE_SECONDS", 300))
    return {"seconds": seconds}, run_fasttext(splits, False, seconds)


def fasttext(splits: Splits, lang: str) -> Result:
    corpus = splits["train"][0]

    def fit(punctuation: bool, subwords: tuple[int, int], **options: Any) -> dict:
        minn, maxn = subwords
        return run_fasttext(splits, punctuation, dim=50, minn=minn, maxn=maxn, **options)

    # A run on long articles takes minutes, so they get the smaller grid.
    large = len(corpus.ids) > 2_000_000
    subwords = [(0, 0), (3, 5)] if lang == "en" else [(0, 0), (1, 2), (1, 1)]
    grid: dict[str, list] = {
        "punctuation": [False, True],
        "loss": ["softmax", "ova"],
        "subwords": subwords[:1] if large else subwords,
        "wordNgrams": [1, 2],
        "epoch": [25, 75] if large else [25, 5, 10, 100],
        "lr": [1.0] if large else [1.0, 0.1, 0.3],
    }
    return tune(fit, grid, splits["dev"][1])
