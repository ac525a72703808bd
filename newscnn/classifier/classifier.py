"""The `Classifier`: texts -> tokens -> a linear model's and a network's scores -> probabilities."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from newscnn.classifier import model_file
from newscnn.classifier.estimator import Estimator, checked_classes, checked_labels, checked_texts
from newscnn.classifier.linear import Linear
from newscnn.classifier.linear_training import LinearTrainer
from newscnn.classifier.mixture import Mixture
from newscnn.classifier.recipes import Recipe, recipe_named
from newscnn.corpus.corpus import Corpus
from newscnn.corpus.filtering import Filter
from newscnn.corpus.labelled import Labelled
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.errors import UserError, check_range, count_workers
from newscnn.kernels.threads import share_jobs
from newscnn.progress import log
from newscnn.storage.archive import open_parts, save_parts
from newscnn.storage.files import StrPath
from newscnn.wordvec.vectors import WordVectors

if TYPE_CHECKING:  # importing it imports Keras
    from newscnn.classifier.neural import Neural

Texts = Iterable[str] | Corpus

HELD_OUT_SHARE, HELD_OUT_MOST = 0.1, 2000


class Classifier(Estimator):
    """Follows a recipe. Other keywords change its settings: `Classifier("wtl-cnn", epochs=5)`.

    >>> texts = ["rain and snow", "a late goal", "more rain", "the first goal"]
    >>> model = Classifier("tfidf-svm").fit(texts, ["weather", "sport", "weather", "sport"])
    >>> model.predict(["snow is coming"]).tolist()
    ['weather']
    """

    recipe_: Recipe
    tokenizer_: Tokenizer
    filter_: Filter
    classes_: np.ndarray
    linear_: Linear | None
    neural_: "Neural | None"
    mixture_: Mixture
    history_: list[dict[str, Any]]  # each epoch's scores
    held_out_: tuple[np.ndarray, np.ndarray]  # after training: true labels, and probabilities
    network_share_: float

    def fit(
        self,
        texts: Texts,
        labels: Iterable[Any],
        *,
        dev: tuple[Texts, Iterable[Any]] | None = None,
        unlabelled: Texts = (),
        vectors: WordVectors | None = None,
        callback: Callable[[dict[str, Any]], Any] | None = None,
        cache: dict | None = None,
    ) -> Self:
        """`dev` picks the epoch and fits the mixture; without it, a tenth is held out for that.

        `callback` gets each epoch's scores. Fits that share a `cache` share vectors and topics.
        """
        vars(self).pop("history_", None)  # if this fit fails, the last one is gone too
        check_range("seed", self.seed, 0, 2**32 - 1)
        recipe = self.recipe_ = recipe_named(self.recipe, **self.settings)
        corpus, self.tokenizer_ = self._first_encoding(texts, recipe)
        lang = self.tokenizer_.lang
        self.filter_ = Filter(recipe.tokens, self.stop_words, recipe.lemmas).settled(lang)
        labels = checked_labels(labels, len(corpus))
        self.classes_ = checked_classes(labels)

        data, extra = self._numbered(corpus, labels), self.filter_(self.encode(unlabelled))
        if recipe.network == "none" and (vectors or len(extra)):
            log.warning(f"{self.recipe} has no network, so it uses no vectors or unlabelled text")
        if 0 < recipe.train_size < len(corpus):
            chosen, rest = data.split(1 - recipe.train_size / len(corpus), self.seed)
            data, extra = data.select(chosen), Corpus.join([data.corpus.select(rest), extra])
        kept, held = self._hold_out(data, dev)

        self.linear_, self.neural_, self.mixture_ = None, None, Mixture.typical(recipe)
        if recipe.network != "none":
            self.neural_ = self._new_neural(data.select(kept), extra, vectors, cache)
        return self._learn(recipe, data, kept, held, callback)

    def partial_fit(
        self,
        texts: Texts,
        labels: Iterable[Any],
        *,
        dev: tuple[Texts, Iterable[Any]] | None = None,
        callback: Callable[[dict[str, Any]], Any] | None = None,
        **settings: Any,
    ) -> Self:
        """Go on training a fitted network on new documents. Its words and classes stay fixed."""
        self._check_fitted()
        if self.neural_ is None:
            raise UserError(f"{self.recipe} has no network to go on training; train it anew")
        recipe, corpus = self.recipe_.continued(settings), self.encode(texts)
        labels = checked_labels(labels, len(corpus))
        if new := sorted({*labels.tolist()} - {*self.classes_.tolist()}):
            raise UserError(f"the model has no class {new[0]!r}; new classes need a new model")
        data = self._numbered(corpus, labels)
        return self._learn(recipe, data, *self._hold_out(data, dev), callback)

    def _first_encoding(self, texts: Texts, recipe: Recipe) -> tuple[Corpus, Tokenizer]:
        """The training text, and the tokenizer that suits its language."""
        tokenizer = Tokenizer(
            self.lang or "", self.tokenizer or "", tuple(self.user_words), recipe.strip_markup
        )
        if not isinstance(texts, Corpus):
            return tokenizer.encode(checked_texts(texts), self.workers)
        sample = texts.select(range(min(len(texts), 500))).head(200)
        return texts, tokenizer.settled(map(" ".join, sample))

    def _numbered(self, texts: Texts, labels: Iterable[Any]) -> Labelled:
        """The filtered tokens, and each document's place in `classes_`, or -1."""
        corpus = self.filter_(self.encode(texts))
        places = {label: place for place, label in enumerate(self.classes_.tolist())}
        labels = checked_labels(labels, len(corpus)).tolist()
        return Labelled(corpus, np.array([places.get(label, -1) for label in labels], int))

    def _hold_out(
        self, data: Labelled, dev: tuple[Texts, Iterable[Any]] | None
    ) -> tuple[np.ndarray, Labelled]:
        """Which documents to learn from, and the documents to judge the result by."""
        if not len(data.corpus.ids):
            raise UserError("every text is empty, or holds only words that the recipe drops")
        if dev is None:
            kept, out = data.split(min(HELD_OUT_SHARE, HELD_OUT_MOST / len(data.corpus)), self.seed)
            return kept, data.select(out)
        held = self._numbered(*dev)
        return np.arange(len(data.corpus)), held.select(np.flatnonzero(held.labels >= 0))

    def _new_neural(
        self, train: Labelled, extra: Corpus, vectors: WordVectors | None, cache: dict | None
    ) -> "Neural":
        from newscnn.classifier.features import Features
        from newscnn.classifier.neural import Neural

        recipe, lang = self.recipe_, self.tokenizer_.lang
        features = Features.fit(train, extra, recipe, lang, self.seed, self.workers, vectors, cache)
        return Neural.untrained(features, [train.corpus, extra], len(self.classes_), self.seed)

    def _learn(
        self,
        recipe: Recipe,
        data: Labelled,
        kept: np.ndarray,
        held: Labelled,
        callback: Callable | None,
    ) -> Self:
        """Train each half on the kept documents, and their mixture on the held-out ones."""
        history, linears = [], []
        if self.neural_:
            history = self.neural_.train(data.select(kept), held, recipe, self.seed, callback)
        if recipe.linear != "none":
            options = recipe, self.tokenizer_.lang, self.seed, count_workers(self.workers)
            trainer = LinearTrainer(data, len(self.classes_), *options, self.linear_)
            # The model that stays has seen every document. Its twin, which has not, is judged.
            everything = np.arange(len(data.corpus))
            same = len(kept) == len(everything)
            linears = trainer.fit(kept) if same else trainer.fit(kept, everything)
            self.linear_ = linears[0]

        scores = self._scores(held.corpus)
        self.mixture_ = self.mixture_.fitted(scores, held.labels)
        self.held_out_ = self.classes_[held.labels], self.mixture_.probabilities(scores)
        self.network_share_ = float(self.mixture_.shares(scores)[bool(self.linear_) :].sum())
        self.linear_ = linears[-1] if linears else None
        self.history_ = history
        return self

    def _check_fitted(self) -> None:
        if not hasattr(self, "history_"):
            raise UserError("this Classifier is not trained yet: call fit or load")

    def encode(self, texts: Texts) -> Corpus:
        """Tokenize as for training. Every method that takes texts takes the result too."""
        if isinstance(texts, Corpus):
            return texts
        if not hasattr(self, "tokenizer_"):
            self._check_fitted()
        return self.tokenizer_.encode(checked_texts(texts), self.workers)[0]

    def _scores(self, corpus: Corpus) -> np.ndarray:
        batches = list(corpus.batches(2**18))
        columns = []
        if linear := self.linear_:
            workers = min(count_workers(self.workers), len(batches)) if len(batches) > 1 else 1
            parts = share_jobs(lambda _, job: linear.scores(batches[job]), len(batches), workers)
            columns.append(np.concatenate(parts)[:, None])
        if self.neural_:
            columns.append(self.neural_.scores(corpus))
        return np.concatenate(columns, axis=1)

    def scores(self, texts: Texts) -> np.ndarray:
        """(documents, models, classes): the linear model's, if any, and each network head's."""
        self._check_fitted()
        return self._scores(self.filter_(self.encode(texts)))

    def predict_proba(self, texts: Texts) -> np.ndarray:
        """(documents, classes), in the order of `classes_`."""
        scores = self.scores(texts)
        return self.mixture_.probabilities(scores)

    def predict(self, texts: Texts) -> np.ndarray:
        best = self.predict_proba(texts).argmax(axis=1)
        return self.classes_[best]

    def score(self, texts: Texts, labels: Iterable[Any]) -> float:
        """Accuracy."""
        predicted = self.predict(texts)
        return float(np.mean(predicted == checked_labels(labels, len(predicted))))

    def known_share(self, texts: Texts) -> float:
        """The share of these texts' words that the model has a weight for."""
        corpus = self.filter_(self.encode(texts))
        corpus = corpus.keep(corpus.classes > 0)
        if self.neural_:
            known = corpus.ids_in(self.neural_.features.vocabulary) >= 0
        elif self.linear_:
            known = self.linear_.ngrams.knows(corpus)
        return float(known.mean()) if len(known) else 1.0

    def save(self, path: StrPath) -> None:
        self._check_fitted()
        save_parts(path, model_file.to_parts(self))

    @classmethod
    def load(cls, path: StrPath, workers: int | None = None) -> Self:
        model = cls(workers=workers)
        with open_parts(path) as parts:
            model_file.restore(model, parts)
        return model
