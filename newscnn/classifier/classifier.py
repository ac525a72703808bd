"""The `Classifier`: how its members and its mixture are trained. `predictor.py` uses them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from newscnn.classifier import model_file
from newscnn.classifier.continuing import continued, evened
from newscnn.classifier.cotraining import teach
from newscnn.classifier.echoes import Echoes
from newscnn.classifier.estimator import checked_importance, checked_texts
from newscnn.classifier.lesson import Fold, Labelled, Lesson, many_folds, one_fold
from newscnn.classifier.members import MEMBERS, member_names
from newscnn.classifier.mixture import Mixture
from newscnn.classifier.predictor import Predictor, Texts
from newscnn.classifier.recipes import FEW, Recipe, recipe_named
from newscnn.classifier.targets import (
    ONE_LABEL,
    checked_labels,
    classes_among,
    each,
    labels_in,
    targets_of,
)
from newscnn.corpus.corpus import Corpus
from newscnn.corpus.filtering import Filter
from newscnn.corpus.labels import placer
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.encoder.published import open_encoder
from newscnn.errors import UserError, check_range, count_workers
from newscnn.progress import log
from newscnn.storage.archive import open_parts, save_parts
from newscnn.storage.files import StrPath
from newscnn.wordvec.vectors import WordVectors

Dev = tuple[Texts, Iterable[Any]]

HELD_OUT_SHARE, HELD_OUT_MOST = 0.1, 2000
FOLDS = 10


class Classifier(Predictor):
    """Follows a recipe. Other keywords change its settings: `Classifier("wtl-cnn", epochs=5)`.

    >>> texts = ["rain and snow", "a late goal", "more rain", "the first goal"]
    >>> model = Classifier("tfidf-svm").fit(texts, ["weather", "sport", "weather", "sport"])
    >>> model.predict(["snow is coming"]).tolist()
    ['weather']
    """

    held_out_: tuple[np.ndarray, np.ndarray]  # after training: true labels, and probabilities
    held_rows_: np.ndarray  # their places among the texts, unless they were a dev set
    folds_: int
    history_: list[dict[str, Any]]  # the scores of each epoch, or each round of co-training
    network_share_: float

    def fit(
        self,
        texts: Texts,
        labels: Iterable[Any],
        sample_weight: Iterable[float] | None = None,
        *,
        classes: Iterable[Any] | None = None,
        dev: Dev | None = None,
        unlabelled: Texts = (),
        vectors: WordVectors | None = None,
        callback: Callable[[dict[str, Any]], Any] | None = None,
        cache: dict | None = None,
        folds: int | None = None,
    ) -> Self:
        """`dev` fits the mixture. Without it, `folds` do, or with 1 a tenth that is held out.

        `callback` gets each epoch's scores. Fits that share a `cache` share vectors and topics.
        """
        vars(self).pop("mixture_", None)  # if this fit fails, the last one is gone too
        check_range("seed", self.seed, 0, 2**32 - 1)
        recipe = self.recipe_ = recipe_named(self.recipe, **self.settings)
        check_range("folds", 1 if folds is None else folds, 1, 100)
        encoder = None if recipe.encoder == "none" else open_encoder(recipe.encoder)
        corpus, self.tokenizer_ = self._first_encoding(texts)
        wanted = Filter(recipe.tokens, self.stop_words, recipe.lemmas)
        self.filter_ = wanted.settled(*self.tokenizer_.languages)
        labels = checked_labels(labels, len(corpus))
        self.classes_ = classes_among(labels if classes is None else classes)
        self.multi_ = tuple in map(type, labels)
        if self.multi_ and not recipe.takes_several_labels:
            raise UserError(
                f"{self.recipe} gives one label a document. For several, use default, tfidf-svm, "
                "pretrained or a CNN"
            )

        everything, labels = self._training(corpus, labels, sample_weight)
        rows = np.flatnonzero(everything.importance)
        blank = np.flatnonzero([label is None for label in labels])
        if 0 < recipe.train_size < len(rows):
            share = 1 - recipe.train_size / len(rows)
            chosen, _, rest = one_fold(everything.select(rows), share, self.seed)
            rows, blank = rows[chosen], np.append(rows[rest], blank)
        data, extra = everything.select(rows), self._tokens(unlabelled)
        extra = Corpus.join([everything.corpus.select(blank), extra]) if len(blank) else extra
        few = len(rows) <= recipe.few and recipe.network != "none"
        if recipe.network == "none" and (vectors or len(extra)):
            log.warning(f"{self.recipe} has no network, so it uses no vectors or unlabelled text")

        if few or folds is None:  # scores from a tenth of few documents would say little
            quick = few or recipe.network == "none" and len(rows) <= FEW and dev is None
            folds = FOLDS if quick else 1
        extras = {"vectors": vectors, "encoder": encoder, "cache": cache}
        apart = self._dev(dev)
        lesson = self._lesson(
            data, None if few else apart, folds, extra, recipe, callback, **extras
        )
        self.member_names_, self.sizes_ = member_names(recipe, few), data.sizes
        kinds = [MEMBERS[name] for name in self.member_names_]
        outcome = teach(kinds, lesson, few)

        self.members_, scores = outcome.members, outcome.held
        judged = np.concatenate([fold.rows for fold in lesson.folds])
        held = apart or data.select(judged)
        if few and apart:
            scores, judged = [member.scores(held.corpus) for member in self.members_], judged[:0]
        typical = Mixture.typical([t for member in self.members_ for t in member.trust], data)
        self._judge(scores, held, typical, refit=True)

        echoes = self.mixture_.weighted(np.concatenate(outcome.echoes, axis=1))
        self.echoes_, self.held_rows_ = Echoes.of(outcome.guessed, echoes), rows[judged]
        return self

    def partial_fit(
        self,
        texts: Texts,
        labels: Iterable[Any],
        classes: Iterable[Any] | None = None,
        sample_weight: Iterable[float] | None = None,
        *,
        dev: Dev | None = None,
        callback: Callable[[dict[str, Any]], Any] | None = None,
        **settings: Any,
    ) -> Self:
        """Go on training with new documents. The classes stay fixed, so name all in the first call.

        New documents may be of one class, or all mistakes, so only `dev` refits the mixture.
        """
        if not self.__sklearn_is_fitted__():
            self.set_params(**settings)
            return self.fit(
                texts, labels, sample_weight, classes=classes, dev=dev, callback=callback
            )
        data, _ = self._training(texts, labels, sample_weight)
        data = data.select(np.flatnonzero(data.importance))
        probabilities = self.predict_proba(data.corpus)
        data = evened(data, self.sizes_, self.mixture_.chosen(probabilities))
        recipe = self.recipe_.continued(settings)
        earlier = float(self.sizes_.sum())
        lesson = self._lesson(
            data, self._dev(dev), 1, Corpus.of([]), recipe, callback, earlier=earlier
        )
        self.members_ = continued(self.members_, self.mixture_, lesson)
        self.sizes_, held = self.sizes_ + data.sizes, lesson.folds[0].held
        scores = [member.scores(held.corpus) for member in self.members_]
        self._judge(scores, held, self.mixture_, refit=dev is not None)
        return self

    def _first_encoding(self, texts: Texts) -> tuple[Corpus, Tokenizer]:
        """The training text, and the tokenizer that suits its language."""
        if not isinstance(tokenizer := self.tokenizer, Tokenizer):
            tokenizer = Tokenizer(self.lang or "", tokenizer or "", self.user_words)
        tokenizer = replace(tokenizer, **self.recipe_.cleaning)
        if not isinstance(texts, Corpus):
            return tokenizer.encode(checked_texts(texts), self.workers, **self.recipe_.encoding)
        sample = texts.select(range(min(len(texts), 500))).head(200)
        return texts, tokenizer.settled(map(" ".join, sample)).having_seen(texts)

    def _labelled(
        self, texts: Texts, labels: Iterable[Any], sample_weight: Iterable[float] | None = None
    ) -> tuple[Labelled, list[Any]]:
        corpus = self._tokens(texts)
        labels = checked_labels(labels, len(corpus))
        importance = checked_importance(sample_weight, len(corpus))
        importance[[label is None for label in labels]] = 0
        if not self.multi_ and any(type(own) is tuple and len(own) != 1 for own in labels):
            raise UserError(ONE_LABEL)
        return Labelled(corpus, targets_of(labels, self.classes_), importance, self.multi_), labels

    def _training(
        self, texts: Texts, labels: Iterable[Any], sample_weight: Iterable[float] | None
    ) -> tuple[Labelled, list[Any]]:
        """Documents with no label have importance 0."""
        data, labels = self._labelled(texts, labels, sample_weight)
        if unknown := self._unknown(labels):
            raise UserError(f"the model has no class {unknown[0]!r}; new classes need a new model")
        if not data.corpus.lengths[data.importance > 0].any():
            raise UserError("every text is empty, or holds only words that the recipe drops")
        return data, labels

    def _unknown(self, labels: list[Any]) -> list[str]:
        place = placer(self.classes_.tolist())
        return sorted({str(label) for _, label in each(labels) if place(label) < 0})

    def _dev(self, dev: Dev | None) -> Labelled | None:
        if dev is None:
            return None
        held, labels = self._labelled(*dev)
        if unknown := self._unknown(labels):
            log.warning(f"dev labels not used, since training lacks them: {', '.join(unknown)}")
        return held.select(np.flatnonzero(held.importance if self.multi_ else held.targets.any(1)))

    def _lesson(
        self,
        data: Labelled,
        dev: Labelled | None,
        folds: int,
        unlabelled: Corpus,
        recipe: Recipe,
        callback: Callable[[dict[str, Any]], Any] | None,
        **extras: Any,
    ) -> Lesson:
        everything, history = np.arange(len(data.corpus)), []
        if dev is not None:
            parts = [Fold(everything, dev, everything[:0])]
        elif folds > 1:
            parts = many_folds(data, folds, self.seed)
        else:
            parts = [
                one_fold(data, min(HELD_OUT_SHARE, HELD_OUT_MOST / len(everything)), self.seed)
            ]

        def note(epoch: dict[str, Any]) -> None:
            history.append(epoch)
            if callback:
                callback(epoch)

        self.history_, self.folds_ = history, len(parts)
        running = self.tokenizer_.lang, self.seed, count_workers(self.workers)
        return Lesson(data, parts, unlabelled, recipe, *running, callback=note, **extras)

    def _judge(
        self, scores: list[np.ndarray], held: Labelled, mixture: Mixture, refit: bool
    ) -> None:
        """Settle the mixture, given each member's scores on documents that it has not seen."""
        heads = np.concatenate(scores, axis=1)
        self.mixture_ = mixture.fitted(heads, held) if refit else mixture
        logits = self.mixture_.consult([s.__getitem__ for s in scores], len(heads), self._sure)
        self.held_out_ = (
            labels_in(held.targets, self.classes_, self.multi_),
            mixture.calibrated(logits),
        )
        linear_heads = self.member_names_.count("linear")
        self.network_share_ = float(self.mixture_.shares(heads)[linear_heads:].sum())

    def score(
        self, texts: Texts, labels: Iterable[Any], sample_weight: Iterable[float] | None = None
    ) -> float:
        """Accuracy, over the documents that have a label. Of several, all must be right."""
        data, _ = self._labelled(corpus := self.encode(texts), labels, sample_weight)
        probabilities = self.predict_proba(corpus)
        right = (self.mixture_.chosen(probabilities) == data.targets).all(axis=1)
        return float(np.average(right, weights=data.importance))

    def save(self, path: StrPath) -> None:
        self._check_fitted()
        save_parts(path, model_file.to_parts(self))

    @classmethod
    def load(cls, path: StrPath, workers: int | None = None) -> Self:
        model = cls(workers=workers)
        with open_parts(path) as parts:
            model_file.restore(model, parts)
        return model
