"""The `Classifier`: texts -> tokens -> a linear model's and a network's scores -> probabilities."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from newscnn.archive import open_parts, save_parts
from newscnn.classifier import model_file
from newscnn.classifier.estimator import Estimator, checked_labels, checked_texts
from newscnn.classifier.linear import Linear, LinearTrainer
from newscnn.classifier.mixture import Mixture
from newscnn.classifier.preprocessing import choose_stop_words, filtered, split
from newscnn.classifier.recipes import Recipe, recipe_named
from newscnn.corpus.corpus import Corpus
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.errors import UserError, check_range, count_workers
from newscnn.files import StrPath
from newscnn.kernels import share_jobs
from newscnn.progress import log
from newscnn.wordvec.vectors import WordVectors

if TYPE_CHECKING:  # importing it imports Keras
    from newscnn.classifier.neural import Neural

Texts = Iterable[str] | Corpus
Labelled = tuple[Corpus, np.ndarray]

HELD_OUT_SHARE, HELD_OUT_MOST = 0.1, 2000
MAX_CLASSES = 1024


class Classifier(Estimator):
    """Follows a recipe. Other keywords change its settings: `Classifier("wtl-cnn", epochs=5)`.

    >>> texts = ["rain and snow", "a late goal", "more rain", "the first goal"]
    >>> model = Classifier("tfidf-svm").fit(texts, ["weather", "sport", "weather", "sport"])
    >>> model.predict(["snow is coming"]).tolist()
    ['weather']
    """

    recipe_: Recipe
    tokenizer_: Tokenizer
    classes_: np.ndarray
    linear_: Linear | None
    neural_: "Neural | None"
    mixture_: Mixture
    history_: list[dict[str, Any]]  # each epoch's scores

    def _new_tokenizer(self) -> Tokenizer:
        markup = recipe_named(self.recipe, **self.settings).strip_markup
        return Tokenizer(self.lang, self.tokenizer, tuple(self.user_words), markup)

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
        if isinstance(texts, Corpus):
            corpus, sample = texts, texts.select(range(min(len(texts), 500))).head(200)
            self.tokenizer_ = self._new_tokenizer().settled(map(" ".join, sample))
        else:
            corpus, self.tokenizer_ = self._new_tokenizer().encode(
                checked_texts(texts), self.workers
            )
        lang = str(self.tokenizer_.lang)
        self.stop_words_ = choose_stop_words(recipe, lang, self.stop_words)
        self.classes_ = np.unique(labels := checked_labels(labels, len(corpus)))
        if len(self.classes_) < 2:
            raise UserError(
                f"training needs two or more classes, and found {self.classes_.tolist()}"
            )
        check_range("the number of classes", len(self.classes_), 2, MAX_CLASSES)
        (corpus, ids), extra = self._labelled(corpus, labels), self.filtered(unlabelled)
        if recipe.network == "none" and (vectors or len(extra)):
            log.warning(f"{self.recipe} has no network, so it uses no vectors or unlabelled text")
        if 0 < recipe.train_size < len(corpus):
            chosen, rest = split(corpus, ids, 1 - recipe.train_size / len(corpus), self.seed)
            extra = Corpus.join([corpus.select(rest), extra])
            corpus, ids = corpus.select(chosen), ids[chosen]

        def new_network(train: Labelled) -> "Neural":
            from newscnn.classifier.features import Features
            from newscnn.classifier.neural import Neural

            workers = count_workers(self.workers)
            features = Features.fit(*train, extra, recipe, lang, self.seed, workers, vectors, cache)
            return Neural.untrained(features, [train[0], extra], len(self.classes_), self.seed)

        self.linear_, self.neural_, self.mixture_ = None, None, Mixture.typical(recipe)
        return self._learn(recipe, (corpus, ids), dev, new_network, callback)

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
        if (neural := self.neural_) is None:
            raise UserError(f"{self.recipe} has no network to go on training; train it anew")
        recipe, corpus = self.recipe_.continued(settings), self.encode(texts)
        labels = checked_labels(labels, len(corpus))
        if new := sorted({*labels.tolist()} - {*self.classes_.tolist()}):
            raise UserError(f"the model has no class {new[0]!r}; new classes need a new model")
        return self._learn(
            recipe, self._labelled(corpus, labels), dev, lambda train: neural, callback
        )

    def _learn(
        self,
        recipe: Recipe,
        data: Labelled,
        dev: tuple[Texts, Iterable[Any]] | None,
        network_for: Callable[[Labelled], "Neural"],
        callback: Callable | None,
    ) -> Self:
        corpus, ids = data
        if not len(corpus.ids):
            raise UserError("every text is empty, or holds only words that the recipe drops")
        if dev is None:
            share = min(HELD_OUT_SHARE, HELD_OUT_MOST / len(corpus))
            kept, out = split(corpus, ids, share, self.seed)
            held = corpus.select(out), ids[out]
        else:
            kept, held = np.arange(len(corpus)), self._labelled(*dev)

        history = []
        if recipe.network != "none":
            train = (corpus.select(kept), ids[kept]) if dev is None else data
            self.neural_ = network_for(train)
            history = self.neural_.train(train, held, recipe, self.seed, callback)
            del train
        if recipe.linear != "none":
            options = recipe, str(self.tokenizer_.lang), self.seed, count_workers(self.workers)
            trainer = LinearTrainer(corpus, ids, len(self.classes_), *options, self.linear_)
            self.linear_ = trainer.fit(kept)

        scores = self._scores(held[0])
        self.mixture_ = self.mixture_.fitted(scores, held[1])
        self.held_out_ = self.classes_[held[1]], self.mixture_.probabilities(scores)
        self.network_share_ = float(self.mixture_.shares(scores)[bool(self.linear_) :].sum())
        if self.linear_ and len(kept) < len(corpus):  # it is cheap to give it the rest too
            self.linear_ = trainer.fit(np.arange(len(corpus)))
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

    def filtered(self, texts: Texts) -> Corpus:
        """The tokens that the recipe keeps."""
        return filtered(
            self.encode(texts), self.recipe_, str(self.tokenizer_.lang), self.stop_words_
        )

    def _labelled(self, texts: Texts, labels: Iterable[Any]) -> Labelled:
        """The documents of the known classes, and the number of each one's class."""
        corpus, numbers = self.filtered(texts), {c: n for n, c in enumerate(self.classes_.tolist())}
        ids = np.array(
            [numbers.get(c, -1) for c in checked_labels(labels, len(corpus)).tolist()], int
        )
        return (corpus if (ids >= 0).all() else corpus.select(np.flatnonzero(ids >= 0))), ids[
            ids >= 0
        ]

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
        return self._scores(self.filtered(texts))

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
        corpus = self.filtered(texts)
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
