"""What co-training's guess at a document adds to that same document's score.

People often label the very rows that they gave as unlabelled text. A model would be too sure of
those, since its weights hold its own guesses. So it keeps each one's echo, and takes it off again.
"""

import hashlib
from typing import NamedTuple

import numpy as np

from newscnn.corpus.corpus import Corpus


class Echoes(NamedTuple):
    digests: np.ndarray  # of the documents' tokens, in rising order
    logits: np.ndarray  # (documents, classes)

    @staticmethod
    def of(corpus: Corpus, logits: np.ndarray) -> Echoes:
        digests, places = np.unique(_digests(corpus), return_index=True)
        return Echoes(digests, logits[places].astype(np.float32))

    def within(self, corpus: Corpus) -> np.ndarray:
        """Each document's echo. It is zero for a new one."""
        result = np.zeros((len(corpus), self.logits.shape[1]), np.float32)
        if len(self.digests):
            digests = _digests(corpus)
            places = np.searchsorted(self.digests, digests) % len(self.digests)
            known = self.digests[places] == digests
            result[known] = self.logits[places[known]]
        return result


def _digests(corpus: Corpus) -> np.ndarray:
    texts = (" ".join(tokens).encode(errors="surrogatepass") for tokens in corpus)
    return np.frombuffer(b"".join(hashlib.sha256(text).digest()[:8] for text in texts), "<i8")
