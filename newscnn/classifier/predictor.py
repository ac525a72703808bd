"""A trained classifier at work: texts -> tokens -> each member's scores -> probabilities."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import product

import numpy as np

from newscnn.classifier.echoes import Echoes
from newscnn.classifier.estimator import Estimator, checked_texts
from newscnn.classifier.members import Member
from newscnn.classifier.members.ngrams import BATCH
from newscnn.classifier.mixture import Mixture
from newscnn.classifier.recipes import Recipe
from newscnn.classifier.targets import labels_in
from newscnn.corpus.corpus import PUNCTUATION, Corpus
from newscnn.corpus.filtering import Filter
from newscnn.corpus.tokenizer import Tokenizer, in_batches
from newscnn.errors import count_workers
from newscnn.kernels.threads import map_on_threads

Texts = Iterable[str] | Corpus


class Predictor(Estimator):
    """`Classifier` adds the training."""

    recipe_: Recipe
    tokenizer_: Tokenizer
    filter_: Filter
    classes_: np.ndarray
    multi_: bool  # whether a document gets a list of labels
    sizes_: np.ndarray  # the documents that it has learned from, in each class
    member_names_: list[str]
    members_: list[Member]
    mixture_: Mixture
    echoes_: Echoes

    @property
    def _sure(self) -> float:
        """Few labels cannot show that one member alone may be trusted."""
        return 1.0 if "vectors" in self.member_names_ else self.recipe_.sure

    def encode(self, texts: Texts) -> Corpus:
        """Tokenize as for training. Every method that takes texts takes the result too."""
        if isinstance(texts, Corpus):
            return texts
        if not hasattr(self, "tokenizer_"):
            self._check_fitted()
        corpus, _ = self.tokenizer_.encode(
            checked_texts(texts), self.workers, **self.recipe_.encoding
        )
        return corpus

    def _tokens(self, texts: Texts) -> Corpus:
        return self.filter_(self.encode(texts))

    def _in_batches(self, work: Callable[[Corpus], np.ndarray], texts: Texts) -> np.ndarray:
        self._check_fitted()
        workers = count_workers(self.workers)
        if isinstance(texts, Corpus):
            batches = texts.batches(int(np.clip(len(texts.ids) // (4 * workers), 2**12, BATCH)))
        else:
            raw = in_batches(checked_texts(texts))
            batches = self.tokenizer_.stream(raw, workers, **self.recipe_.encoding)
        results = map_on_threads(lambda batch: work(self.filter_(batch)), batches, workers)
        return np.concatenate(results or [work(Corpus.of([]))])

    def scores(self, texts: Texts) -> np.ndarray:
        """(documents, heads, classes): each member's, in the order of `member_names_`."""

        def all_heads(batch: Corpus) -> np.ndarray:
            return np.concatenate([member.scores(batch) for member in self.members_], axis=1)

        return self._in_batches(all_heads, texts)

    def predict_proba(self, texts: Texts) -> np.ndarray:
        """(documents, classes), in the order of `classes_`."""
        return self._in_batches(self._probabilities, texts)

    def _probabilities(self, batch: Corpus) -> np.ndarray:
        def ask(member: Member, documents: np.ndarray) -> np.ndarray:
            return member.scores(batch.select(documents))

        members = [partial(ask, member) for member in self.members_]
        logits = self.mixture_.consult(members, len(batch), self._sure)
        probabilities = self.mixture_.calibrated(logits - self.echoes_.within(batch))
        if self.recipe_.priors and not self.multi_:
            probabilities[self._meaningless(batch)] = self.sizes_ / self.sizes_.sum()
        return probabilities

    def _meaningless(self, batch: Corpus) -> np.ndarray:
        """The documents in which no member knows a word. The first few nearly always settle it."""
        words, left = batch.keep(batch.tags != PUNCTUATION), np.arange(len(batch))
        for tokens, member in product((3, len(words.ids)), self.members_):
            if len(left):
                part = words.select(left).head(tokens).compact()
                left = left[part.keep(member.knows(part)).lengths == 0]
        return left

    def predict_log_proba(self, texts: Texts) -> np.ndarray:
        return np.log(np.maximum(self.predict_proba(texts), 1e-300))

    def predict(self, texts: Texts) -> np.ndarray:
        """A label for each text; or a list of them, if the training labels were lists."""
        probabilities = self.predict_proba(texts)
        return labels_in(self.mixture_.chosen(probabilities), self.classes_, self.multi_)

    def known_share(self, texts: Texts) -> float:
        """The share of these texts' words that mean something to the model."""
        corpus = self._tokens(texts)
        corpus = corpus.keep(corpus.tags != PUNCTUATION)
        known = np.any([member.knows(corpus) for member in self.members_], axis=0)
        return float(known.mean()) if len(known) else 1.0
