"""What a network looks like and how it is trained. This file imports nothing heavy."""

from dataclasses import dataclass
from typing import NamedTuple


class Design(NamedTuple):
    """What the rest of the package has to know about a network."""

    reads: tuple[str, ...] = ("words",)  # its inputs: any of words, bag, topics and mean
    heads: int = 1
    fixed_length: bool = False  # every document is padded to `length`
    topic_table: bool = False  # a word's vector is its probability under each topic


DESIGNS = {
    "cnn": Design(),
    "cnn-and-bag": Design(("words", "bag", "topics"), heads=2),
    "cnn-gru": Design(("words", "topics"), topic_table=True),
    "birnn-cnn": Design(),
    "lstm": Design(),
    "gru": Design(),
    "stacked-cnn": Design(fixed_length=True),
    "autoencoder": Design(("mean",)),
    "none": Design((), heads=0),
}


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    """The defaults are the WTL-CNN paper's."""

    network: str = "cnn"  # a name in DESIGNS and in networks.BODIES
    embedding: str = "tuned"  # static, tuned, or both as two channels
    length: int = 600  # tokens read from each document
    heights: tuple[int, ...] = (2, 3, 4)
    filters: int = 128  # for each height
    pooling: str = "position"  # position, average, max or attention
    gamma: float = 1.3
    mu: float = 0.7
    units: int = 128  # in a recurrent or autoencoder layer
    hidden: int = 0  # units in a dense layer before the output
    dropout: float = 0.5
    word_dropout: float = 0.0

    batch: int = 64
    optimizer: str = "adam"  # adam or sgd
    rate: float = 1e-3
    anneal: bool = False  # let the rate fall to zero
    epochs: int = 10
    balance: float = 0.0  # 1 gives each class the same total weight in the loss, 0 each document
    patience: int = 0  # stop after this many batches without gain; 0 never stops

    layers: int = 1  # of the autoencoder
    noise: float = 0.9
    pretrain_epochs: int = 0
    pretrain_rate: float = 5e-4  # its error is a sum over the inputs, so this is well below `rate`

    @property
    def design(self) -> Design:
        return DESIGNS[self.network]
