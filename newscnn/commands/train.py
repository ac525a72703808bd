"""`train` and `recipes`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from newscnn.classifier.recipes import FEW, RECIPES, parse_settings, recipe_named
from newscnn.commands.options import Data, Out, Settings, Shared, StopWords, UserDict, option
from newscnn.errors import UserError
from newscnn.progress import log

if TYPE_CHECKING:
    from newscnn.classifier.classifier import Classifier
    from newscnn.classifier.dataset import Dataset
    from newscnn.corpus.tokenizer import Tokenizer


@dataclass
class Training:
    """The options that `train` and `compare` share."""

    dev: Annotated[str | None, option("DATA", "Calibrates. Default: part of DATA.")] = None
    test: Annotated[str | None, option("DATA", "Scored at the end.")] = None
    unlabelled: Annotated[str | None, option("TEXT", "More text to learn from.")] = None
    vectors: Annotated[str | None, option("FILE", "Start from these word vectors.")] = None
    set: Settings = None
    stop_words: StopWords = None
    user_dict: UserDict = None

    @property
    def files(self) -> list[str | None]:
        return [self.dev, self.test, self.unlabelled, self.vectors, self.stop_words, self.user_dict]

    def read(
        self, data: str, tokenizer: Tokenizer, shared: Shared, tags: bool, continued: bool = False
    ) -> Dataset:
        """Read everything before training starts, so that a bad file costs no time."""
        from newscnn.classifier.dataset import Dataset
        from newscnn.commands.vectors import load_vectors
        from newscnn.corpus.corpus import Corpus
        from newscnn.corpus.filtering import Filter

        labelled, summary, tokenizer = shared.labelled(data, tokenizer, tags)
        log.info(f"{data}: {summary.describe()}")
        if not continued and len(summary.classes) < 2:
            only = next(iter(summary.classes))
            raise UserError(f"{data}: training needs two or more classes; all are {only!r}")
        log.info(tokenizer.describe(labelled.corpus))
        labelled, blank = labelled.parted()
        dataset = Dataset(tokenizer, shared.words(self.stop_words), labelled, unlabelled=blank)
        for name, path in (("dev", self.dev), ("test", self.test)):
            if path is not None:
                other, found, _ = shared.labelled(path, tokenizer, tags)
                other, left_out = other.parted()
                setattr(dataset, name, other)
                note = f", and {len(left_out):,} unlabelled ones left out" * bool(len(left_out))
                log.info(f"{path}: {len(other.corpus):,} documents{note}")
                if overlap := summary.overlap(found):
                    log.warning(
                        f"{path}: {overlap:,} of its documents are also in the training data"
                    )
        if self.unlabelled is not None:
            more = shared.unlabelled(self.unlabelled, tokenizer, Filter(), tags)[0]
            dataset.unlabelled = Corpus.join([blank, more]) if len(blank) else more
        if self.vectors is not None:
            dataset.vectors = load_vectors(
                self.vectors, shared.list_encoding, shared.encoding_errors
            )
        return dataset


def train(
    data: Data,
    out: Out,
    training: Training,
    shared: Shared,
    recipe: Annotated[
        str | None, option("NAME", "See `newscnn recipes`. Default: default.")
    ] = None,
    start: Annotated[str | None, option("MODEL", "Go on training this model.", "--from")] = None,
) -> None:
    """Train a classifier, and print its scores on held-out documents."""
    settings = parse_settings(training.set or [])
    chosen = recipe_named(recipe or "default", **settings)
    shared.check_output(out, data, start, *training.files)
    if start is None:
        tokenizer = replace(shared.new_tokenizer(training.user_dict), **chosen.cleaning)
        dataset = training.read(data, tokenizer, shared, **chosen.encoding)
        model = dataset.fit(recipe or "default", settings, shared.seed, shared.workers)
    else:
        if recipe or any(training.files[2:]):
            raise UserError(
                "--from keeps the model's recipe, vectors and word lists; drop those options"
            )
        model = shared.classifier(start).set_params(seed=shared.seed)
        model.recipe_.continued(settings)
        dataset = training.read(
            data, model.tokenizer_, shared, **model.recipe_.encoding, continued=True
        )
        model.partial_fit(*dataset.train, dev=dataset.dev, **settings)
    model.save(out)
    log.info(f"saved {out}")

    if dataset.dev:
        print_scores("dev", str(training.dev), model, *model.held_out_)
    else:
        print_scores("held-out", held_out_of(data, model, bool(start)), model, *model.held_out_)
    if test := dataset.test:
        print_scores("test", str(training.test), model, test.labels, model.predict_proba(test[0]))
    if not start:
        mention_pretrained(model)


def held_out_of(data: str, model: Classifier, continued: bool = False) -> str:
    if continued:
        return f"{data}, not those it knew before"
    return f"{data}, each out of fold" if model.folds_ > 1 else data


def print_scores(name: str, source: str, model: Classifier, truth: Any, probabilities: Any) -> None:
    from newscnn.evaluation.scores import describe, score

    if len(truth):
        digits = 2 if name == "held-out" and len(truth) < 1000 else 4  # no more than they can show
        print(f"{name} {describe(score(truth, probabilities, model), source, digits)}\n")
    else:
        log.warning("too few documents to hold any out, so there are no scores")


def mention_pretrained(model: Classifier) -> None:
    if model.recipe == "default" and model.sizes_.sum() <= FEW:
        log.info(
            "With so few labels, --recipe pretrained usually makes fewer errors. It needs the "
            "pretrained extra, and downloads a model of 220 MB once"
        )


def recipes(name: Annotated[str | None, Argument(metavar="NAME", help="A recipe.")] = None) -> None:
    """List the recipes, or one recipe's settings."""
    if name is None:
        for key, (about, _) in RECIPES.items():
            print(f"{key:21}{about}")
        return
    for key, value in vars(recipe_named(name)).items():
        shown = ",".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()
        print(f"{key}={shown}")
