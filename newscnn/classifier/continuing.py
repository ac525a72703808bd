"""Going on with new documents, which may be all of one class, or all mistakes."""

import numpy as np

from newscnn.classifier.lesson import Labelled, Lesson
from newscnn.classifier.members import Member
from newscnn.classifier.mixture import Mixture

LEAD = 0.25  # how much more a class may grow than the others do, as a share of its size


def evened(data: Labelled, earlier: np.ndarray, chosen: np.ndarray) -> Labelled:
    """Documents count for less where one class, or the mistakes, would outgrow the rest.

    `earlier` is the size of each class so far, and `chosen` holds the model's answers.
    """
    new = data.sizes
    others = (new.sum() - new) / np.maximum(earlier.sum() - earlier, 1)
    allowed = np.maximum(earlier, earlier.mean()) * (LEAD + 1.5 * others)
    factors = np.minimum(allowed / np.maximum(new, 1e-9), 1)
    importance = data.importance * np.where(data.targets, factors, 1).min(axis=1)

    wrong = (chosen != data.targets).any(axis=1)
    allowed = LEAD * earlier.sum() + 2 * importance[~wrong].sum()
    importance[wrong] *= min(allowed / max(importance[wrong].sum(), 1e-9), 1)
    return data._replace(importance=importance.astype(np.float32))


def continued(members: list[Member], mixture: Mixture, lesson: Lesson) -> list[Member]:
    """Each in turn mends what the whole still gets wrong. The pliable n-grams go last."""
    members, corpus = list(members), lesson.data.corpus
    scores = [member.scores(corpus) for member in members]
    heads = np.cumsum([0, *(len(member.trust) for member in members)])
    for n in reversed(range(len(members))):
        scores[n][:] = 0
        others = mixture.logits(np.concatenate(scores, axis=1))
        members[n] = members[n].continued(lesson, float(mixture.coefficients[-1, heads[n]]), others)
        scores[n] = members[n].scores(corpus)
    return members
