"""A trained classifier as the parts of an archive, and back. docs/model-file.md lists them."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from newscnn.classifier.estimator import checked_labels
from newscnn.classifier.linear import Linear
from newscnn.classifier.mixture import Mixture
from newscnn.classifier.recipes import Recipe, recipe_named
from newscnn.corpus.filtering import Filter
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.errors import UserError
from newscnn.storage.archive import Part, array_in, words_in

if TYPE_CHECKING:
    from newscnn.classifier.classifier import Classifier


def to_parts(model: "Classifier") -> dict[str, Part]:
    stop_words = model.filter_.stop_words
    parts: dict[str, Part] = {
        "recipe": {"name": model.recipe, "settings": asdict(model.recipe_), "seed": model.seed},
        "tokenizer": {"settings": asdict(model.tokenizer_), "stop_words": stop_words},
        "labels": {"classes": model.classes_.tolist()},
        "calibration": {"coefficients": model.mixture_.coefficients, "share": model.network_share_},
        "history": {"epochs": model.history_},
    }
    if model.linear_:
        parts["linear"] = model.linear_.to_part()
    return parts | (model.neural_.to_parts() if model.neural_ else {})


def restore(model: "Classifier", parts: dict[str, Part]) -> None:
    if "labels" not in parts:
        raise UserError("this is a topic model; expected a file from `newscnn train`")
    name, classes = parts["recipe"]["name"], parts["labels"]["classes"]
    recipe = model.recipe_ = Recipe(**parts["recipe"]["settings"])
    tokenizer = model.tokenizer_ = Tokenizer(**parts["tokenizer"]["settings"]).settled([])
    stop_words = words_in(parts["tokenizer"], "stop_words")
    model.filter_ = Filter(recipe.tokens, stop_words, recipe.lemmas and tokenizer.lang == "en")
    model.classes_ = checked_labels(classes, len(classes))
    model.set_params(  # so that a clone would train the same model
        recipe=name,
        lang=tokenizer.lang,
        tokenizer=tokenizer.name,
        stop_words=stop_words,
        user_words=tokenizer.user_words,
        seed=parts["recipe"]["seed"],
        **recipe.changes_from(recipe_named(name)),
    )

    model.linear_ = model.neural_ = None
    if recipe.linear != "none":
        model.linear_ = Linear.from_part(parts["linear"], len(classes))
    if recipe.network != "none":
        from newscnn.classifier.neural import Neural  # imports Keras

        model.neural_ = Neural.from_parts(parts, recipe, len(classes))
    calibration, count = parts["calibration"], len(Mixture.typical(recipe).coefficients)
    model.mixture_ = Mixture(array_in(calibration, "coefficients", np.float64, count))
    model.network_share_ = float(calibration["share"])
    model.history_ = list(parts["history"]["epochs"])
