"""The `Encoder`: a transformer's weights and its tokenizer, and texts in batches through both."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from newscnn.encoder.transformer import Shape, Weights, transform
from newscnn.errors import check_choice, check_range, import_extra
from newscnn.kernels.threads import map_on_threads
from newscnn.progress import progress
from newscnn.storage.archive import Part

TOKENS = 128  # read from each text
BATCH = 384  # tokens, so that a batch's arrays stay in the processor's cache
TABLE = "embeddings.word_embeddings.weight"
SURROGATES = re.compile("[\ud800-\udfff]")


@dataclass(eq=False)
class Encoder:
    shape: Shape
    stored: Weights  # as the publisher has them. NumPy lacks bfloat16, so that is uint16
    tokenizer: bytes  # the contents of tokenizer.json

    def __post_init__(self) -> None:
        check_range("the encoder's layers", self.shape.layers, 1, 100)
        check_choice("the encoder's pooling", self.shape.pooling, ("first", "mean"))
        self.size = self._vectors(np.zeros((1, 2), int)).shape[1]  # this checks every weight

    @cached_property
    def weights(self) -> Weights:
        """In float32, but for the table of tokens: most of the model, and mostly unused."""
        return {name: widened(array) for name, array in self.stored.items() if name != TABLE}

    def encode(self, texts: Sequence[str], workers: int = 1) -> np.ndarray:
        """(texts, size)"""
        ids = self.token_ids(texts)
        lengths, batches = np.fromiter(map(len, ids), int), []
        for length in np.unique(lengths)[::-1]:
            alike = np.flatnonzero(lengths == length)
            batches += np.array_split(alike, -(-len(alike) * length // BATCH))

        result = np.empty((len(texts), self.size), np.float32)

        def run(batch: np.ndarray) -> None:
            result[batch] = self._vectors(np.array([ids[text] for text in batch]))

        map_on_threads(run, progress(batches, "encoder", unit="batch", delay=3), workers)
        return result

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """A long text keeps its opening, and the token that marks the end."""
        positions = len(self.stored["embeddings.position_embeddings.weight"])
        most = min(TOKENS, positions - self.shape.first_position)
        cleaned = [SURROGATES.sub("", text) for text in texts]
        encodings = _tokenizer(self.tokenizer).encode_batch(cleaned)
        return [ids[:-1][: most - 1] + ids[-1:] or [0] for ids in (e.ids for e in encodings)]

    def _vectors(self, ids: np.ndarray) -> np.ndarray:
        return transform(widened(self.stored[TABLE][ids]), self.weights, self.shape)

    def to_part(self) -> Part:
        return {"shape": self.shape._asdict(), "tokenizer": self.tokenizer} | self.stored

    @classmethod
    def from_part(cls, part: Part) -> Self:
        stored = {name: array for name, array in part.items() if isinstance(array, np.ndarray)}
        return cls(Shape(**part["shape"]), stored, part["tokenizer"])


def widened(array: np.ndarray) -> np.ndarray:
    """As float32. A bfloat16 is the upper half of one."""
    if array.dtype == np.uint16:
        return (array.astype(np.uint32) << 16).view(np.float32)
    return array.astype(np.float32, copy=False)


@lru_cache(2)
def _tokenizer(description: bytes) -> Any:
    plain = json.loads(description) | {"padding": None, "truncation": None}
    tokenizer = import_extra("tokenizers", "pretrained").Tokenizer.from_str(json.dumps(plain))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from 1.0 on
