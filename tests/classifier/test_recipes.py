from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from newscnn import Classifier
from newscnn.classifier.recipes import RECIPES, parse_settings, recipe_named
from newscnn.errors import UserError

# Small enough to be quick, and with enough passes for so little text.
SMALL = {"dim": 16, "filters": 16, "units": 16, "topics": 8, "alpha": 0.8, "sweeps": 100}
SMALL |= {"length": 24, "batch": 30, "vector_epochs": 100, "rate": 0.02, "optimizer": "adam"}
SMALL |= {"epochs": 15, "pretrain_epochs": 3, "min_count": 1}


@pytest.mark.parametrize("name", RECIPES)
def test_every_recipe_learns_and_predicts_the_same_alone_and_after_loading(
    name, news, tmp_path, encoder_folder
):
    own = {"encoder": encoder_folder} if name == "pretrained" else {}
    model = Classifier(name, workers=1, **SMALL | own).fit(news.texts, news.labels)
    assert model.score(news.test_texts, news.test_labels) > 0.35  # chance is 0.2
    model.save(tmp_path / "model")
    texts = ["goal", "", "zzzz qqqq", *news.test_texts]
    together = model.predict_proba(texts)
    alone = Classifier.load(tmp_path / "model").predict_proba(["goal"])
    np.testing.assert_allclose(alone[0], together[0], atol=1e-5)
    np.testing.assert_allclose(together.sum(axis=1), 1)
    assert np.abs(together[0] - together[1]).max() > 1e-4  # one word is enough to count
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(model.predict_proba, [texts] * 8):
            np.testing.assert_allclose(result, together, atol=1e-6)


def test_wtl_cnn_has_the_papers_settings():
    paper = {"vectors": "cbow", "loss": "hs", "dim": 100, "window": 5, "min_count": 1}
    paper |= {"topics": 80, "alpha": 50, "sweeps": 1000, "vocabulary": 8000, "length": 600}
    paper |= {"heights": (2, 3, 4), "filters": 128, "gamma": 1.3, "mu": 0.7, "dropout": 0.5}
    paper |= {"batch": 64, "rate": 1e-3, "epochs": 10, "pooling": "position", "weighting": "topic"}
    assert paper.items() <= vars(recipe_named("wtl-cnn")).items()


def test_settings_are_parsed_by_their_kind():
    parsed = parse_settings(["heights=3,5", "rate=1e-2", "rescale=False", "pooling=MAX", "dim=8"])
    assert parsed == {"heights": (3, 5), "rate": 0.01, "rescale": False, "pooling": "max", "dim": 8}


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("epoch=3", "epochs"),
        ("pooling=mean", "position, average, max"),
        ("dim=1000000", "from 1 to 1,024"),
        ("dim=1.5", "whole number"),
        ("rate=nan", "rate must be"),
        ("heights=a", "heights must be"),
        ("rescale=maybe", "True, False"),
        ("network=none", "nothing to train"),
    ],
)
def test_a_wrong_setting_is_refused_with_the_valid_ones(assignment, message):
    with pytest.raises(UserError, match=message):
        recipe_named("wtl-cnn", **parse_settings([assignment]))
