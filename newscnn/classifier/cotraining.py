"""Learning from few labels: the members teach each other (after Blum and Mitchell, 1998).

The *pool* is the labelled documents, and a sample of the unlabelled. Each member sees it through
features x of its own, and learns by ridge regression (`ridge.py`).

    1. Each member learns from the labels alone.
    2. Their scores are added up, and give a guess at every unlabelled document's class.
    3. Each member learns from the labels and the guesses. Go back to 2.

A document is always scored with its own label or guess left out, so it cannot confirm itself. A
member's say in the sum grows with how well it finds the labels that it has left out.

The whole runs once for each fold, with that fold's labels hidden, and once with every label. The
hidden labels give an honest score, and stop the rounds if the guesses drift.
"""

from typing import Any, NamedTuple

import numpy as np

from newscnn.classifier.lesson import Labelled, Lesson
from newscnn.classifier.members import Member, Pupil
from newscnn.classifier.mixture import log_probabilities
from newscnn.classifier.ridge import Ridge, products, weights_of
from newscnn.corpus.corpus import Corpus
from newscnn.kernels.threads import map_on_threads

POOL = 3000  # documents. Time grows with its cube, so more text serves only vectors and topics
ROUNDS = 4
SHARPNESS = 6.0  # of a guess
TAUGHT = 0.75  # the part of a member's score that comes from step 3, and not from step 1
SCALE = 2.5  # turns the summed scores into typical logits
DRIFT = 1.5  # standard errors


class Opinion(NamedTuple):
    """What a member makes of the pool. Both are (pool, classes)."""

    scores: np.ndarray  # each with the document's own label or guess left out
    duals: np.ndarray  # each document's part in the weights that give them


class Run:
    """Co-training in which only the `kept` labels are known."""

    def __init__(
        self, kernels: list[np.ndarray], usual: list[float], data: Labelled, kept: np.ndarray
    ) -> None:
        self.kept, self.labels = kept, data.targets[kept].astype(np.float32)
        self.importance = (data.importance[kept] / data.importance[kept].mean())[:, None]
        wanted = self.labels - self.labels.mean(axis=0)
        self.first = [_standard(*Ridge(k, kept, self.importance).solve(wanted)) for k in kernels]
        skills = [_correlation(opinion.scores[kept], wanted) for opinion in self.first]
        says = np.array(usual) * np.maximum(skills, 0.05)
        self.says, self.opinions = (says / says.sum()).astype(np.float32), self.first

    def total(self) -> np.ndarray:
        return np.tensordot(self.says, [opinion.scores for opinion in self.opinions], 1)

    def next_opinions(self, ridges: list[Ridge]) -> list[Opinion]:
        total = self.total()
        guesses = np.exp(log_probabilities(SHARPNESS * total / _spread(total)))
        guesses[self.kept] = self.labels  # of several labels, a guess is at the main one
        guesses -= guesses.mean(axis=0)
        guesses[self.kept] *= self.importance
        opinions = []
        for ridge, first in zip(ridges, self.first, strict=True):
            new = _standard(*ridge.solve(guesses))
            pairs = zip(first, new, strict=True)
            opinions.append(Opinion(*((1 - TAUGHT) * old + TAUGHT * own for old, own in pairs)))
        return opinions


class Outcome(NamedTuple):
    members: list[Member]
    held: list[np.ndarray]  # each member's scores for the folds' documents, one fold after another
    guessed: Corpus  # the unlabelled documents of the pool
    echoes: list[np.ndarray]  # what each one's own guess adds to each member's score for it


def teach(kinds: list[Any], lesson: Lesson, few: bool) -> Outcome:
    """Train all the members. Those that learn alone come first in `kinds`."""
    alone = [kind for kind in kinds if not (few and kind.SAY)]
    members, held = [], []
    for kind in alone:
        member, scores = kind.fit(lesson)
        members.append(member)
        held.append(np.concatenate(scores))
    rest = cotrain(kinds[len(alone) :], lesson) if few else Outcome([], [], Corpus.of([]), [])
    silent = [np.zeros((len(rest.guessed), *scores.shape[1:])) for scores in held]
    return Outcome(members + rest.members, held + rest.held, rest.guessed, silent + rest.echoes)


def cotrain(kinds: list[type[Pupil]], lesson: Lesson) -> Outcome:
    data, more, labelled = lesson.data, lesson.unlabelled, len(lesson.data.corpus)
    order = np.random.default_rng(lesson.seed).permutation(len(more))
    sample = np.sort(order[more.lengths[order] > 0][: max(POOL - labelled, 0)])
    text = Corpus.join([data.corpus, more])
    pool = text.select(np.append(np.arange(labelled), labelled + sample)).compact()
    pupils, features = zip(*(kind.untaught(text, pool, lesson) for kind in kinds), strict=True)
    kernels = map_on_threads(products, features, lesson.workers)

    def start(kept: np.ndarray) -> Run:
        return Run(kernels, [kind.SAY for kind in kinds], data, kept)

    subsets = [*(fold.kept for fold in lesson.folds), np.arange(labelled)]
    *twins, whole = runs = map_on_threads(start, subsets, lesson.workers)
    _teach_each_other(runs, kernels if len(sample) else [], lesson)

    members, held, echoes = [], [], []
    for n, (pupil, x) in enumerate(zip(pupils, features, strict=True)):
        unit = SCALE * len(pupils) ** 0.5 / pupil.trust[0]  # as `Mixture.typical` expects
        scores, duals = (unit * whole.says[n] * part for part in whole.opinions[n])
        members.append(pupil.taught(*weights_of(x, duals)))
        echoes.append((kernels[n] @ duals - scores)[labelled:, None])
        folds = zip(twins, lesson.folds, strict=True)
        parts = [unit * run.says[n] * run.opinions[n].scores[fold.rows] for run, fold in folds]
        held.append(np.concatenate(parts)[:, None])
    return Outcome(members, held, more.select(sample), echoes)


def _teach_each_other(runs: list[Run], kernels: list[np.ndarray], lesson: Lesson) -> None:
    """Steps 2 and 3, unless they make clearly more of the hidden labels wrong than right."""
    ridges, before = map_on_threads(Ridge, kernels, lesson.workers), _right(runs, lesson, 1)
    for number in range(2, ROUNDS + 2) if ridges else ():
        earlier = [run.opinions for run in runs]
        for run in runs:
            run.opinions = run.next_opinions(ridges)
        now = _right(runs, lesson, number)
        lost, won = np.sum(before & ~now), np.sum(now & ~before)
        if lost - won > DRIFT * np.sqrt(lost + won):
            for run, opinions in zip(runs, earlier, strict=True):
                run.opinions = opinions
            return


def _right(runs: list[Run], lesson: Lesson, number: int) -> np.ndarray:
    """For each hidden label, whether it is found. The lesson's callback hears of it."""
    folds = zip(runs, lesson.folds, strict=False)
    scores = np.concatenate([run.total()[fold.rows] for run, fold in folds])
    targets = np.concatenate([fold.held.targets for fold in lesson.folds])
    right = targets[np.arange(len(scores)), scores.argmax(axis=1)]
    if lesson.callback and len(right):
        loss = float(-np.sum(log_probabilities(SCALE * scores), where=targets) / len(right))
        lesson.callback({"epoch": number, "loss": loss, "dev_accuracy": float(right.mean())})
    return right


def _standard(scores: np.ndarray, duals: np.ndarray) -> Opinion:
    """At a spread of 1, so that the members can be added."""
    return Opinion(scores / _spread(scores), duals / _spread(scores))


def _spread(scores: np.ndarray) -> Any:
    return np.sqrt(scores.var(axis=1).mean()) + np.float32(1e-6)


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-9))
