"""Topics by collapsed Gibbs sampling (`LDA`), their scores, and the TF-IDF word weightings."""

from newscnn.topics.lda import LDA

__all__ = ["LDA"]
