"""Documents of unequal length, in batches that waste little on padding.

Every new shape of batch has to be compiled, so there are only a few, and a short last batch is
filled up with repeats that count for nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from newscnn.cnn.settings import NetworkSettings

Batch = dict[str, np.ndarray]

SHAPE_COST = 200_000  # compiling one more shape takes as long as training on this many tokens
PREDICTED_TOKENS = 1024  # in a batch, so that its feature maps stay in the processor's cache


@dataclass(frozen=True)
class Examples:
    """Named network inputs. Document d's tokens lie from `offsets[d]` to `offsets[d + 1]`."""

    offsets: np.ndarray
    per_token: Batch  # each (tokens,); 0 is the padding
    per_document: Batch = field(default_factory=dict)  # each (documents, ...)

    @staticmethod
    def join(parts: list[Examples]) -> Examples:
        def joined(batches: list[Batch]) -> Batch:
            return {name: np.concatenate([b[name] for b in batches]) for name in batches[0]}

        if len(parts) == 1:
            return parts[0]
        offsets = np.cumsum(np.concatenate([[0], *(part.lengths for part in parts)]))
        per_token = joined([part.per_token for part in parts])
        return Examples(offsets, per_token, joined([part.per_document for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def padded_lengths(self, settings: NetworkSettings) -> np.ndarray:
        """The fewest positions that the network can be given for each document."""
        return np.maximum(self.lengths, settings.length if settings.design.fixed_length else 1)

    def batch(self, documents: np.ndarray, length: int) -> Batch:
        places = self.offsets[documents, None] + np.arange(length)
        real = places < self.offsets[documents + 1, None]
        batch = {name: values[documents] for name, values in self.per_document.items()}
        for name, values in self.per_token.items():
            batch[name] = np.zeros(real.shape, values.dtype)
            batch[name][real] = values[places[real]]
        return batch


def length_groups(lengths: np.ndarray, size: int, epochs: int) -> list[np.ndarray]:
    """Sort the documents by length, and cut the list wherever that saves more than it costs."""

    def split(group: np.ndarray) -> list[np.ndarray]:
        cuts = np.arange(4 * size, len(group) - 4 * size, size)  # leave enough to shuffle
        saved = cuts * (lengths[group[-1]] - lengths[group[cuts - 1]]) * epochs
        if not len(cuts) or saved.max() < SHAPE_COST:
            return [group]
        cut = cuts[saved.argmax()]
        return split(group[:cut]) + split(group[cut:])

    return split(np.argsort(lengths, kind="stable"))


def shuffled(
    groups: list[np.ndarray], lengths: np.ndarray, size: int, rng: np.random.Generator
) -> list[tuple[np.ndarray, int]]:
    """One epoch: each batch's documents, and the length to pad them to."""
    batches = [
        (documents, lengths[group[-1]])
        for group in groups
        for documents in np.split(rng.permutation(group), range(size, len(group), size))
    ]
    return [batches[i] for i in rng.permutation(len(batches))]


def by_length(lengths: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """For prediction, where no shape is compiled: documents of like length, and that length."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        length = int(lengths[order[0]])
        rows = max(1, PREDICTED_TOKENS // length)
        yield order[:rows], length
        order = order[rows:]
