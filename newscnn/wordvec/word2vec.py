"""`Word2Vec`: its settings, its passes over the text, and its file. The algorithm itself is in
`word2vec_kernel.py`. Names are gensim's, and so are the defaults but for `workers` and `alpha`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from newscnn.corpus.corpus import Documents
from newscnn.errors import UserError, check_choice, check_range
from newscnn.kernels.random import random_states
from newscnn.kernels.rows import Rows
from newscnn.kernels.threads import share_jobs
from newscnn.storage.archive import array_in, open_parts, save_parts
from newscnn.storage.files import StrPath
from newscnn.wordvec.huffman import Paths, huffman_paths
from newscnn.wordvec.jobs import Jobs
from newscnn.wordvec.trainer import Trainer
from newscnn.wordvec.tricks import new_matrix, views_of
from newscnn.wordvec.vectors import WordVectors
from newscnn.wordvec.word2vec_kernel import (
    Model,
    Scratch,
    keep_chances,
    noise_words,
    subsample,
    train,
)


@dataclass(kw_only=True, eq=False)
class Word2Vec(Trainer):
    """CBOW (`sg=0`) or skip-gram, with hierarchical softmax (`hs=1`), negatives, or both.

    >>> model = Word2Vec(vector_size=8, min_count=1).fit([["rain", "falls"], ["snow", "falls"]])
    >>> model.wv["snow"].shape
    (8,)
    """

    sg: int = 0
    hs: int = 0
    negative: int = 5
    ns_exponent: float = 0.75
    sample: float = 1e-3
    alpha: float = 0.0  # 0 takes the original program's: 0.05 for CBOW, 0.025 for skip-gram
    min_alpha: float = 1e-4
    output_vectors_: np.ndarray = field(init=False, repr=False)  # with negatives: one for each word
    node_vectors_: np.ndarray = field(init=False, repr=False)  # with `hs`: one for each inner node
    tree_counts_: np.ndarray = field(init=False, repr=False)  # those that shaped the tree

    def __post_init__(self) -> None:
        self.alpha = self.alpha or (0.025 if self.sg else 0.05)
        super().__post_init__()
        check_choice("sg", self.sg, (0, 1))
        check_choice("hs", self.hs, (0, 1))
        check_range("negative", self.negative, 0, 1000)
        check_range("ns_exponent", self.ns_exponent, -10.0, 10.0)
        check_range("sample", self.sample, 0.0, 1e18)
        check_range("min_alpha", self.min_alpha, 0.0, 1e9)
        if not self.hs and not self.negative:
            raise UserError("hs=0 and negative=0 leave nothing to learn: set one of them")

    def partial_fit(
        self, documents: Documents, callback: Callable[[Self], Any] | None = None
    ) -> Self:
        """Go on training. New words that occur `min_count` times follow the known ones.

        With `hs`, new words need a new tree, whose node vectors start from zero again.
        """
        return self._learn(documents, getattr(self, "wv", None), callback)

    def _epochs(self, jobs: Jobs, workers: int) -> Iterator[tuple[float, np.ndarray]]:
        rng = np.random.default_rng([self.seed, jobs.known] if jobs.known else self.seed)
        kept_share = keep_chances(jobs.counts, self.sample)
        chance = np.append(kept_share, 0).astype(np.float32)[jobs.rank]  # rank -1 is never kept
        models = self._models(jobs, jobs.counts * kept_share, workers, rng)
        scratches = [
            self._scratch(models[0], random) for random in random_states(self.seed, workers)
        ]
        vectors = models[0].inputs.rows.array[: len(jobs.counts), : self.vector_size]

        def run_job(worker: int, turn: int) -> tuple[float, int]:
            words, ends = jobs.tokens(order[turn])
            kept = subsample(words, ends, chance, jobs.rank, scratches[worker].random)
            own_rates = rates[turn], rates[turn + 1]
            return train(words[:kept], ends, own_rates, models[worker], scratches[worker])

        for epoch in range(self.epochs):
            order = rng.permutation(len(jobs))  # or the text's end would always be learned least
            # The rate falls in a straight line, from alpha at the first token to min_alpha.
            tokens_before = np.append(0, np.diff(jobs.cuts)[order].cumsum())
            done = (epoch + tokens_before / jobs.cuts[-1]) / self.epochs
            rates = self.alpha - (self.alpha - min(self.min_alpha, self.alpha)) * done
            loss, predictions = np.sum(share_jobs(run_job, len(jobs), workers), axis=0)
            self._check_stable(vectors)
            yield float(loss / max(predictions, 1)), vectors

    def _models(
        self, jobs: Jobs, uses: np.ndarray, workers: int, rng: np.random.Generator
    ) -> list[Model]:
        """Each thread's view. Input vectors start small and random, and output vectors at zero."""
        words, known, size = len(jobs.counts), jobs.known, self.vector_size
        nodes, own = (words - 1) * self.hs, words * bool(self.negative)
        inputs, outputs = new_matrix(words, size, workers), new_matrix(nodes + own, size, workers)
        for block in np.array_split(inputs.array[known:words, :size], 16):  # in little memory
            block[:] = (rng.random(block.shape, np.float32) * 2 - 1) / size
        node_vectors, output_vectors = np.split(outputs.array[: nodes + own, :size], [nodes])
        if known:
            inputs.array[:known, :size] = self.wv.vectors
            output_vectors[:known] = self.output_vectors_
        if known == words:
            node_vectors[:] = self.node_vectors_
        else:
            self.tree_counts_ = jobs.counts
        self.node_vectors_, self.output_vectors_ = node_vectors, output_vectors

        no_tree = Paths(np.zeros(words + 1, np.int32), np.zeros(0, np.int32), np.zeros(0, np.int8))
        paths = huffman_paths(self.tree_counts_) if self.hs else no_tree
        noise = noise_words(
            jobs.counts if self.negative else jobs.counts[:1], self.ns_exponent, rng
        )

        # Hot rows need to know how often each row is updated, and how hard.
        frequency, noisy = uses / uses.sum(), jobs.counts.astype(float) ** self.ns_exponent
        node_visits = np.bincount(paths.nodes, np.repeat(frequency, np.diff(paths.starts)))
        visits = np.append(node_visits, (frequency + self.negative * noisy / noisy.sum())[:own])
        pace = self.alpha * (self.window + 1)  # the mean context holds window + 1 words
        views = zip(
            views_of(inputs, frequency * pace, workers),
            views_of(outputs, visits * (pace if self.sg else self.alpha), workers),
            strict=True,
        )
        settings = self.negative, self.window, bool(self.sg)
        return [Model(ins, outs, nodes, paths, noise, *settings) for ins, outs in views]

    def _scratch(self, model: Model, random: np.ndarray) -> Scratch:
        # A cache line to spare in each array keeps the threads out of each other's way.
        context = 2 * self.window + 16
        targets = np.diff(model.paths.starts).max() + self.negative + 17
        return Scratch(
            context=np.zeros(context, np.int64),
            targets=np.zeros(targets, np.int64),
            signs=np.zeros(targets, np.float32),
            steps=np.zeros((context, targets), np.float32),
            hidden=Rows.zeros(context, self.vector_size),
            errors=Rows.zeros(context, self.vector_size),
            random=random,
        )

    def save(self, path: StrPath) -> None:
        """Everything that `partial_fit` needs, with no pickle."""
        if not hasattr(self, "wv"):
            raise UserError("this Word2Vec is not trained yet: call fit or load")
        settings = {f.name: getattr(self, f.name) for f in fields(self) if f.init}
        state = {
            "outputs": self.output_vectors_,
            "nodes": self.node_vectors_,
            "losses": self.losses_,
        }
        counts = {"counts": self.wv.counts, "tree_counts": self.tree_counts_}
        own = {"settings": settings | {"workers": None}} | state | counts
        save_parts(path, {"vectors": self.wv.to_part(), "word2vec": own})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with open_parts(path) as parts:
            if "word2vec" not in parts:
                raise UserError("expected a file from Word2Vec.save")
            part, wv = parts["word2vec"], WordVectors.from_part(parts["vectors"])
            model = cls(**part["settings"])
            words, size = len(wv), model.vector_size
            nodes, own = (words - 1) * model.hs, words * bool(model.negative)
            model.node_vectors_ = array_in(part, "nodes", np.float32, nodes, size)
            model.output_vectors_ = array_in(part, "outputs", np.float32, own, size)
            model.tree_counts_ = array_in(part, "tree_counts", np.int64, words)
            counts = array_in(part, "counts", np.int64, words)
            if min(counts.min(), model.tree_counts_.min()) < 1 or wv.vector_size != size:
                raise ValueError("the vectors and their counts disagree")
            model.wv = WordVectors(wv.index_to_key, wv.vectors.copy(), counts)
            model.losses_ = list(part["losses"])
            return model
