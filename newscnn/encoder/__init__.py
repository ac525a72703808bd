"""A frozen, pretrained transformer: texts in, a vector for each out. It needs no PyTorch."""

from newscnn.encoder.encoder import Encoder

__all__ = ["Encoder"]
