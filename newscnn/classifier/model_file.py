"""A trained classifier as the parts of an archive, and back. docs/model-file.md lists them."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from newscnn.classifier.echoes import Echoes
from newscnn.classifier.format_1 import migrate
from newscnn.classifier.members import MEMBERS
from newscnn.classifier.mixture import Mixture
from newscnn.classifier.recipes import RECIPES, Recipe
from newscnn.corpus.filtering import Filter
from newscnn.corpus.tokenizer import Tokenizer
from newscnn.errors import UserError
from newscnn.storage.archive import Part, array_in, words_in

if TYPE_CHECKING:
    from newscnn.classifier.classifier import Classifier


def to_parts(model: Classifier) -> dict[str, Part]:
    stop_words = model.filter_.stop_words
    parts: dict[str, Part] = {
        "recipe": {"name": model.recipe, "settings": asdict(model.recipe_), "seed": model.seed},
        "members": {"names": model.member_names_},
        "echoes": model.echoes_._asdict(),
        "history": {"epochs": model.history_},
        "tokenizer": model.tokenizer_.to_part() | {"stop_words": stop_words},
        "labels": {"classes": model.classes_.tolist(), "sizes": model.sizes_.astype(float)},
        "calibration": asdict(model.mixture_) | {"share": model.network_share_},
    }
    for member in model.members_:
        parts |= member.to_parts()
    return parts


def restore(model: Classifier, parts: dict[str, Part]) -> None:
    if "labels" not in parts:
        raise UserError("this is not a classifier; expected a file from `newscnn train`")
    if parts["format"]["version"] == 1:
        migrate(parts)
    name, classes = parts["recipe"]["name"], parts["labels"]["classes"]
    recipe = model.recipe_ = Recipe(**parts["recipe"]["settings"])
    tokenizer = model.tokenizer_ = Tokenizer.from_parts(parts)
    stop_words = words_in(parts["tokenizer"], "stop_words")
    model.filter_ = Filter(recipe.tokens, stop_words, recipe.lemmas and tokenizer.lang == "en")
    model.classes_ = np.array(classes).reshape(len(classes))
    model.sizes_ = array_in(parts["labels"], "sizes", np.float64, len(classes))

    name = name if name in RECIPES else "default"  # the file holds every setting
    model.set_params(  # so that a clone would train the same model
        recipe=name,
        lang=None if tokenizer.by_script else tokenizer.lang,
        tokenizer=None if tokenizer.by_script else tokenizer.name,
        stop_words=stop_words,
        user_words=tokenizer.user_words,
        seed=parts["recipe"]["seed"],
        **recipe.changes_from(RECIPES[name][1]),
    )

    names, model.history_ = words_in(parts["members"], "names"), list(parts["history"]["epochs"])
    model.members_ = [MEMBERS[name].from_parts(parts, recipe, len(classes)) for name in names]
    model.member_names_, digests = names, array_in(parts["echoes"], "digests", np.int64, None)
    logits = array_in(parts["echoes"], "logits", np.float32, len(digests), len(classes))
    model.echoes_ = Echoes(digests, logits)
    part, heads = parts["calibration"], sum(len(member.trust) for member in model.members_)
    model.network_share_ = float(part["share"])
    coefficients = array_in(part, "coefficients", np.float64, heads, heads)
    offsets = array_in(part, "offsets", np.float64, heads, len(classes))
    model.multi_ = bool(part["multi"])
    model.mixture_ = Mixture(coefficients, offsets, model.multi_, int(part["fewest"]))
