"""Every system is a recipe: a set of settings for the same parts. docs/commands.md lists them."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any

from newscnn.cnn.settings import DESIGNS, NetworkSettings
from newscnn.errors import UserError, check_choice, check_range

FEW = 1000  # labelled documents
ENCODER = "ibm-granite/granite-embedding-107m-multilingual"

TRAINING = ("epochs", "rate", "batch", "optimizer", "anneal", "patience", "balance", "cost")
# Changing any other setting asks for the network and the SVM, however few the labels.
ANY_SIZE = (
    *("few", "encoder", "sure", "priors", "train_size", "features", "ngrams"),
    *("tokens", "strip_markup", "lemmas"),
)
CHOICES: dict[str, tuple[str, ...]] = {
    "tokens": ("all", "words", "no-stop-words", "content"),
    "vectors": ("cbow", "skipgram", "glove", "random"),
    "loss": ("hs", "ns"),
    "weighting": ("none", "tfidf", "topic", "class-variance"),
    "linear": ("none", "svm", "chi2-svm", "naive-bayes"),
    "ngrams": ("words", "pairs", "all"),
    "network": tuple(DESIGNS),
    "embedding": ("static", "tuned", "both"),
    "pooling": ("position", "average", "max", "attention"),
    "optimizer": ("adam", "sgd"),
}
RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("dim", "topics"), (1, 1024)),
    **dict.fromkeys(("filters", "units", "batch", "bag"), (1, 4096)),
    "hidden": (0, 4096),
    **dict.fromkeys(("window", "heights"), (1, 100)),
    **dict.fromkeys(("epochs", "vector_epochs", "pretrain_epochs", "patience"), (0, 10**6)),
    **dict.fromkeys(("min_count", "sweeps", "vocabulary", "features"), (1, 10**6)),
    **dict.fromkeys(("dropout", "word_dropout", "noise"), (0.0, 0.99)),
    **dict.fromkeys(("gamma", "rate", "pretrain_rate"), (1e-6, 1e3)),
    "alpha": (0.01, 1e4),
    **dict.fromkeys(("mu", "power", "balance"), (0.0, 10.0)),
    "sure": (0.0, 1.0),
    "cost": (0.0, 1e3),
    "length": (1, 10_000),
    "layers": (1, 10),
    "train_size": (0, 10**9),
    "few": (0, 3000),
}


@dataclass(frozen=True, kw_only=True)
class Recipe(NetworkSettings):
    """The defaults are the WTL-CNN paper's. 0 leaves epochs, vector_epochs or cost to the data."""

    tokens: str = "content"  # each choice drops more: punctuation, stop words, parts of speech
    strip_markup: bool = False
    lemmas: bool = False  # English only
    train_size: int = 0  # keep the labels of only this many documents; 0 keeps all
    sure: float = 1.0  # a probability past which no further member is asked
    priors: bool = True  # a text with no known word gets the classes' shares of the documents
    compact: bool = False  # a small model: only the network's words, and a byte for a weight

    vectors: str = "cbow"
    loss: str = "hs"
    dim: int = 100
    window: int = 5
    min_count: int = 1
    vector_epochs: int = 5
    vocabulary: int = 8000  # words that the network knows
    characters: bool = False  # short Chinese, Japanese and Korean texts are also read by character

    weighting: str = "topic"
    power: float = 1.0  # of the weights
    rescale: bool = True  # to mean 1 in each document
    topics: int = 80
    alpha: float = 50.0  # LDA's prior, summed over the topics
    sweeps: int = 1000
    bag: int = 256  # distinct words in cnn-and-bag's sum

    linear: str = "none"
    ngrams: str = "all"
    features: int = 300_000  # the most of each kind of n-gram; for chi2-svm, the number chosen
    cost: float = 0.0  # the SVM's C

    encoder: str = "none"  # a pretrained transformer: a folder, or its name on the hub
    few: int = 0  # up to this many labels, `cotraining.py` takes the network's place

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if name == "heights":
                check_range("the number of heights", len(value), 1, 10)
                object.__setattr__(self, name, tuple(value))
            for item in value if name == "heights" else [value]:
                if name in RANGES:
                    check_range(name, item, *RANGES[name])
                elif name == "encoder":
                    object.__setattr__(self, name, str(item))  # it may be a Path
                else:
                    check_choice(name, item, CHOICES.get(name, (True, False)))
        if self.linear == self.network == self.encoder == "none":
            raise UserError("linear=none and network=none leave nothing to train")

    @property
    def uses_topics(self) -> bool:
        return self.weighting == "topic" or "topics" in self.design.reads

    @property
    def takes_several_labels(self) -> bool:
        return self.linear in ("none", "svm") and (self.network == "none" or "cnn" in self.network)

    @property
    def cleaning(self) -> dict[str, Any]:
        """The tokenizer's settings that depend on the recipe."""
        return {"strip_markup": self.strip_markup, "openings": self.encoder != "none"}

    @property
    def encoding(self) -> dict[str, bool]:
        """What the tokenizer has to supply beside the words."""
        return {"tags": self.tokens == "content"}

    def changes_from(self, other: Recipe) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value != getattr(other, key)}

    def continued(self, settings: dict[str, Any]) -> Recipe:
        """For training a model further: briefly and gently, or it would forget what it knew."""
        for key in settings:
            check_choice("a setting of a trained model", key, TRAINING)
        return replace(replace(self, epochs=3, rate=max(self.rate / 3, 1e-6)), **settings)


WTL = Recipe(vector_epochs=0)  # the paper had 114 million words; fewer need more passes
TEXTCNN = replace(WTL, weighting="none", pooling="max")
OTHER = replace(TEXTCNN, vocabulary=10**6)  # only WTL-CNN caps its words
COMBINED = replace(
    OTHER,
    tokens="no-stop-words",
    window=2,
    vector_epochs=5,  # more passes were much worse on dev data
    heights=(3, 5, 7),
    hidden=128,
    patience=1000,
)
RANDOM = replace(COMBINED, vectors="random")
TWEETS = replace(
    OTHER, tokens="words", strip_markup=True, min_count=5, heights=(3, 4, 5), embedding="static"
)
LINEAR = Recipe(network="none", linear="svm", tokens="all")

DEFAULT = Recipe(
    tokens="all",
    vectors="skipgram",
    loss="ns",
    dim=96,
    window=10,
    vector_epochs=0,
    vocabulary=50_000,
    characters=True,
    weighting="none",
    topics=48,
    alpha=5.0,
    sweeps=100,
    network="cnn-and-bag",
    embedding="static",
    length=96,
    heights=(1, 2, 3),
    filters=96,
    word_dropout=0.25,
    balance=0.5,
    batch=128,
    rate=6e-3,
    anneal=True,
    epochs=0,
    linear="svm",
    compact=True,
    sure=0.8,
    few=FEW,
)

RECIPES: dict[str, tuple[str, Recipe]] = {
    "default": ("Ours: a CNN mixed with an n-gram SVM; with few labels, co-training", DEFAULT),
    "pretrained": (
        "The default's members, and a multilingual transformer that is downloaded once",
        replace(DEFAULT, encoder=ENCODER, sure=0.95),
    ),
    "tfidf-svm": ("The default's linear half alone", replace(LINEAR, compact=True)),
    "wtl-cnn": ("WTL-CNN: topic-weighted word2vec, position pooling", WTL),
    "chi2-svm": (
        "WTL-CNN, experiment 1: an SVM on words and pairs chosen by chi-square",
        replace(LINEAR, linear="chi2-svm", tokens="content", ngrams="pairs", features=20_000),
    ),
    "textcnn": ("WTL-CNN, experiment 2: Kim's CNN, with max pooling", TEXTCNN),
    "tfidf-cnn": (
        "WTL-CNN, experiment 3: TF-IDF weights, max pooling",
        replace(TEXTCNN, weighting="tfidf"),
    ),
    "lda-gru-cnn": (
        "WTL-CNN, experiment 4: topic posteriors into a CNN and a GRU",
        replace(TEXTCNN, network="cnn-gru", vectors="random"),
    ),
    "birnn-attention-cnn": (
        "WTL-CNN, experiment 5: a two-way GRU, a CNN and attention",
        replace(TEXTCNN, network="birnn-cnn", pooling="attention", units=64),
    ),
    "wt-cnn": (
        "WTL-CNN, experiment 6: TF-IDF weights, position pooling",
        replace(WTL, weighting="tfidf"),
    ),
    "gtl-cnn": (
        "WTL-CNN, experiment 7: wtl-cnn on GloVe vectors",
        replace(WTL, vectors="glove", vector_epochs=15),
    ),
    "combined-cnn": (
        "Combined CNN: TF-IDF times class frequency variance, a hidden layer",
        replace(COMBINED, weighting="class-variance"),
    ),
    "lstm": ("Combined CNN's baseline: an LSTM on random vectors", replace(RANDOM, network="lstm")),
    "gru": ("Combined CNN's baseline: a GRU on random vectors", replace(RANDOM, network="gru")),
    "cbow-cnn": ("News and tweets: a CNN on CBOW vectors", TWEETS),
    "skipgram-cnn": (
        "News and tweets: a CNN on skip-gram vectors",
        replace(TWEETS, vectors="skipgram"),
    ),
    "random-cnn": ("News and tweets: a CNN on random vectors", replace(TWEETS, vectors="random")),
    "autoencoder": (
        "Kato and Goto: a denoising autoencoder on mean word vectors",
        Recipe(
            network="autoencoder",
            weighting="none",
            dim=200,
            vector_epochs=0,
            vocabulary=10**6,
            units=500,
            dropout=0.0,
            batch=100,
            optimizer="sgd",
            rate=0.1,
            epochs=500,
            pretrain_epochs=500,
        ),
    ),
    "naive-bayes": (
        "Kato and Goto's baseline: multinomial naive Bayes",
        replace(LINEAR, linear="naive-bayes", tokens="content", ngrams="words"),
    ),
    "web-cnn": (
        "Web CNN: two small convolutions over 80 lemmas",
        Recipe(
            tokens="no-stop-words",
            strip_markup=True,
            lemmas=True,
            vectors="random",
            dim=20,
            vocabulary=10**6,
            weighting="none",
            network="stacked-cnn",
            length=80,
            heights=(20, 20),
            filters=10,
            epochs=50,
        ),
    ),
}
SETTINGS = sorted(field.name for field in fields(Recipe))


def recipe_named(name: str, **settings: Any) -> Recipe:
    """A recipe, with some of its settings changed."""
    check_choice("the recipe", name, RECIPES)
    for key in settings:
        check_choice("a setting", key, SETTINGS)
    if settings.keys() - ANY_SIZE:
        settings = {"few": 0} | settings
    return replace(RECIPES[name][1], **settings)


def parse_setting(key: str, text: str) -> Any:
    """A setting's value from the command line. Heights are written 2,3,4 or 2+3+4."""
    check_choice("a setting", key, SETTINGS)
    if key == "encoder":
        return text.strip()
    kind, text = type(getattr(WTL, key)), text.strip().lower()
    try:
        if kind is tuple:
            return tuple(map(int, text.replace("+", ",").split(",")))
        return {"true": True, "false": False}.get(text, text) if kind is bool else kind(text)
    except ValueError:
        return (text,) if kind is tuple else text  # Recipe will say what was expected


def parse_settings(assignments: Iterable[str]) -> dict[str, Any]:
    """From KEY=VALUE strings."""
    pairs = (assignment.partition("=") for assignment in assignments)
    return {key.strip(): parse_setting(key.strip(), text) for key, _, text in pairs}
